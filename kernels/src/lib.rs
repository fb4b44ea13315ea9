//! Voxcarve's CUDA kernels, compiled to PTX so that building needs no CUDA toolkit.
//!
//! `cargo xtask ptx` makes `ptx/` from the `.cu` files. It has no stable API.
#![doc(hidden)]

/// A Gaussian of any width.
pub static GAUSSIAN: &str = include_str!("../ptx/gaussian.ptx");
/// Growing a mask by a distance.
pub static GROW: &str = include_str!("../ptx/grow.ptx");
/// Connected components.
pub static ISLANDS: &str = include_str!("../ptx/islands.ptx");
/// Set operations and the lasso.
pub static MASK: &str = include_str!("../ptx/mask.ptx");
/// The median filter.
pub static MEDIAN: &str = include_str!("../ptx/median.ptx");
/// A narrow Gaussian, in two passes.
pub static NARROW_GAUSSIAN: &str = include_str!("../ptx/narrow_gaussian.ptx");
/// Converting a video frame to NV12.
pub static NV12: &str = include_str!("../ptx/nv12.ptx");
/// Reading bricks into masks, fields and packed arrays.
pub static READ: &str = include_str!("../ptx/read.ptx");
/// Moving voxels to another grid.
pub static RESAMPLE: &str = include_str!("../ptx/resample.ptx");
/// Growing labels from seeds.
pub static SEEDS: &str = include_str!("../ptx/seeds.ptx");
/// Smoothing masks and labels.
pub static SMOOTHING: &str = include_str!("../ptx/smoothing.ptx");
/// Copies to and from other libraries' arrays.
pub static STRIDED: &str = include_str!("../ptx/strided.ptx");
/// The value range and the histogram.
pub static SURVEY: &str = include_str!("../ptx/survey.ptx");
/// The size of each label, and the values under it.
pub static TALLY: &str = include_str!("../ptx/tally.ptx");
/// Masks from other volumes.
pub static VOLUME_MASK: &str = include_str!("../ptx/volume_mask.ptx");
/// Writing a scan of 8-bit texels.
pub static WRITE_8: &str = include_str!("../ptx/write8.ptx");
/// Writing a scan of 16-bit texels.
pub static WRITE_16: &str = include_str!("../ptx/write16.ptx");
/// Writing a scan of 32-bit texels.
pub static WRITE_32: &str = include_str!("../ptx/write32.ptx");
/// Writing labels.
pub static WRITE_LABELS: &str = include_str!("../ptx/write_labels.ptx");
