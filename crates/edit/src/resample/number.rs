//! The numbers that a file's voxels are made of, and the floats that each is interpolated in.

use bytemuck::Pod;

pub trait Number: Pod + Send + Sync {
    /// `f32` where that holds every value, and otherwise `f64`.
    type Real: Copy;
    /// NumPy's name for the type, which is also in the name of its kernel.
    const NAME: &str;

    fn widened(self) -> Self::Real;
    /// Halves round to even, and integers saturate.
    fn narrowed(value: Self::Real) -> Self;
    fn nearest_to(value: f64) -> Self;
    /// Interpolates from `below` to `above`. `fraction` is in units of 2⁻³².
    fn mix(below: Self::Real, above: Self::Real, fraction: u32) -> Self::Real;
}

#[inline]
fn f32_share(fraction: u32) -> f32 {
    (fraction >> 8) as f32 * (1.0 / (1 << 24) as f32)
}

#[inline]
fn f64_share(fraction: u32) -> f64 {
    f64::from(fraction) * (1.0 / (1_u64 << 32) as f64)
}

/// Rounds by adding a number so large that the sum has no bits left for a fraction.
/// `round_ties_even` would make a library call for each voxel.
#[inline]
fn round_small(value: f32) -> f32 {
    const SHIFT: f32 = (3 << 22) as f32;
    (value + SHIFT) - SHIFT
}

macro_rules! numbers {
    ($($type:ty, $name:literal, $real:ty, $share:ident, $round:expr, $is_float:literal;)*) => {$(
        impl Number for $type {
            type Real = $real;
            const NAME: &str = $name;

            #[inline]
            fn widened(self) -> $real {
                self as $real
            }
            #[inline]
            fn narrowed(value: $real) -> Self {
                $round(value) as Self
            }
            fn nearest_to(value: f64) -> Self {
                Self::narrowed(value as $real)
            }
            #[inline]
            fn mix(below: $real, above: $real, fraction: u32) -> $real {
                let share = $share(fraction);
                let difference = above - below;
                // Next to NaN or infinity it takes the nearer number, so that neither spreads.
                if $is_float && !difference.is_finite() {
                    return if share < 0.5 { below } else { above };
                }
                below + share * difference
            }
        }
    )*};
}

// The type, its name, its float, how a fraction becomes that float, how the float is rounded, and
// whether the type is a float itself.
numbers! {
    u8, "uint8", f32, f32_share, round_small, false;
    i8, "int8", f32, f32_share, round_small, false;
    u16, "uint16", f32, f32_share, round_small, false;
    i16, "int16", f32, f32_share, round_small, false;
    u32, "uint32", f64, f64_share, f64::round_ties_even, false;
    i32, "int32", f64, f64_share, f64::round_ties_even, false;
    u64, "uint64", f64, f64_share, f64::round_ties_even, false;
    i64, "int64", f64, f64_share, f64::round_ties_even, false;
    f32, "float32", f32, f32_share, std::convert::identity, true;
    f64, "float64", f64, f64_share, std::convert::identity, true;
}

/// Evaluates an expression with the [`Number`] that a voxel type is made of, and how many it has.
macro_rules! with_number {
    ($type:expr, $number:ident, $channels:ident => $body:expr) => {
        with_number!($type, $number, $channels, $body, U8 u8 1, I8 i8 1, U16 u16 1, I16 i16 1,
            U32 u32 1, I32 i32 1, U64 u64 1, I64 i64 1, F32 f32 1, F64 f64 1, Rgb u8 3, Rgba u8 4,
            Complex64 f32 2, Complex128 f64 2)
    };
    ($type:expr, $number:ident, $channels:ident, $body:expr, $($variant:ident $of:ident $count:literal),*) => {
        match $type {
            $(voxcarve_volume::VoxelType::$variant => {
                type $number = $of;
                const $channels: usize = $count;
                $body
            })*
            other => unreachable!("{other:?} voxels are missing from this list"),
        }
    };
}
pub(crate) use with_number;
