use crate::{Error, Result};

/// Gives a plain enum `ALL`, `name`, `Display` and `FromStr`.
macro_rules! named {
    ($type:ident, $kind:literal, $($variant:ident => $name:literal),+ $(,)?) => {
        impl $type {
            /// Every one, in the order for a menu.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name in files and on the command line.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),+
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(name: &str) -> $crate::Result<Self> {
                $crate::named::find($kind, name, Self::ALL, |known| known.name())
            }
        }
    };
}
pub(crate) use named;

/// The candidate with this name, in any case.
pub(crate) fn find<T: Clone>(
    kind: &'static str,
    name: &str,
    candidates: &[T],
    name_of: impl Fn(&T) -> &str,
) -> Result<T> {
    let found = candidates.iter().find(|known| name_of(known).eq_ignore_ascii_case(name));
    found.cloned().ok_or_else(|| {
        let known = candidates.iter().map(name_of).collect::<Vec<_>>().join(", ");
        Error::UnknownName { kind, name: name.to_owned(), known }
    })
}
