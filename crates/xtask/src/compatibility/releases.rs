//! The releases that must keep working, and the few assertions of theirs that no longer hold.

pub struct Release {
    /// `tests/releases` holds `NAME.tar.gz` and `NAME-commands.txt`.
    pub name: &'static str,
    pub exemptions: &'static [Exemption],
}

/// A change to one assertion of a release's tests. It may only be about what is refused, or about
/// the wording of a message.
pub struct Exemption {
    pub file: &'static str,
    /// Text that is in the file exactly once.
    pub released: &'static str,
    pub replacement: &'static str,
    pub reason: &'static str,
}

pub const RELEASES: &[Release] = &[Release {
    name: "9ed1f81",
    exemptions: &[Exemption {
        file: "crates/python/tests/test_apply.py",
        released: r#"voxcarve.apply(array, AFFINE, edits)"#,
        replacement: r#"voxcarve.apply(array, AFFINE, recipe(edits["edits"][0]))"#,
        reason: "`apply` accepts a recipe that paints labels, and must refuse only one that \
                     selects by label and paints none",
    }],
}];
