//! Undoable volume edits on a GL 3D texture or a plain array, with CUDA or rayon.

mod edit;
mod region;

pub use edit::{Action, Edit, Frames, Layer};
pub use region::{Connectivity, Region, Stroke};
