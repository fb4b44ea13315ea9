//! Undoable volume edits on a GL 3D texture or a plain array, with CUDA or rayon.
//!
//! An [`Edit`] is a plain value: a [`Region`] and an [`Action`]. An [`Editor`] applies it and returns
//! the [`Changes`], so that whoever keeps something derived from the voxels can refresh that box.
//! Where GL runs on an NVIDIA GPU, kernels write the texture itself and no voxel crosses the bus.
//! Elsewhere rayon gives the same voxels, bit for bit.

mod action;
mod awaited_thread;
mod backend;
mod bounded;
mod changes;
mod cpu;
mod cuda;
mod edit;
mod editor;
mod engine;
mod error;
mod history;
mod link;
mod options;
mod plan;
mod recipe;
mod region;
mod resample;
mod segment;
mod table;
mod tally;
mod validate;

pub use action::{Action, Growth, Seeds};
#[doc(hidden)]
pub use awaited_thread::WarmUpGuard;
pub use changes::{ChangedBricks, Changes, LayerChange, Step};
pub use cuda::warm_up;
#[doc(hidden)]
pub use cuda::{GpuArray, free_spare_gpu_memory};
pub use edit::{Edit, Frames, Layer};
pub use editor::{Editor, KernelTarget};
#[doc(hidden)]
pub use editor::{Fault, GivenMask, Profile, check_overlap};
pub use engine::BrickCopy;
pub use error::Error;
pub use options::{Attachment, Backend, EditPath, HistoryBudget, Options};
pub use recipe::{Recipe, RecipeError};
pub use region::{Connectivity, Region, Stroke};
#[doc(hidden)]
pub use resample::{Interpolation, Resampler, Resampling};
pub use segment::SegmentError;
pub use tally::{LabelExtent, LabelStats};
#[doc(hidden)]
pub use tally::{ScanInParts, label_extents, label_stats};
pub use validate::InvalidEdit;
pub use {voxcarve_gl as gl, voxcarve_interop as interop, voxcarve_volume as volume};
