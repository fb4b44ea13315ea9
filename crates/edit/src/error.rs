use voxcarve_gl::GlError;
use voxcarve_interop::CudaError;
use voxcarve_volume::{
    Binning, Cancelled, Encoding, GridError, OutOfMemory, VolumeError, VoxelBox,
};

use crate::{InvalidEdit, SegmentError};

/// Why the editor could not do what was asked. Unless the GPU itself has failed, the voxels are as
/// they were before the call.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The edit holds a number that has no meaning or is past a limit.
    #[error(transparent)]
    InvalidEdit(#[from] InvalidEdit),
    /// The affine or the size is unusable.
    #[error(transparent)]
    Grid(#[from] GridError),
    /// The scaling or an array does not fit.
    #[error(transparent)]
    Volume(#[from] VolumeError),
    /// GL refused, or the texture is not one that can be edited.
    #[error(transparent)]
    Gl(#[from] GlError),
    /// CUDA is unavailable, or failed.
    #[error(transparent)]
    Cuda(#[from] CudaError),
    /// The host has too little memory.
    #[error(transparent)]
    Memory(#[from] OutOfMemory),
    /// Labels could not be grown or interpolated.
    #[error(transparent)]
    Segment(SegmentError),
    /// The work was cancelled.
    #[error("cancelled")]
    Cancelled,
    /// The voxels are colours.
    #[error("colour voxels can be shown but not edited")]
    NotEditable,
    /// The caller's encoding is not one that the texture's format can hold.
    #[error("texture {name} has the format {format}, which cannot hold {encoding:?} voxels")]
    WrongEncoding {
        /// The texture.
        name: u32,
        /// Its internal format.
        format: String,
        /// What the caller said that it holds.
        encoding: Encoding,
    },
    /// The texture was given another size or format.
    #[error("texture {0} was resized or given another format after the editor attached to it")]
    TextureChanged(u32),
    /// The label texture or array does not match the scan.
    #[error("labels need one unsigned 16-bit integer for each of the scan's {} x {} x {} voxels", .0[0], .0[1], .0[2])]
    LabelsDoNotFit([usize; 3]),
    /// The edit or the call needs labels.
    #[error("there is no label layer")]
    NoLabels,
    /// The call needs history, which the options turned off.
    #[error("{0} needs an editor that keeps history")]
    NoHistory(&'static str),
    /// The call does not suit the editor's state.
    #[error("{0}")]
    WrongState(&'static str),
    /// The frame is past the last.
    #[error("there is no frame {frame}: the scan has {count}, counted from 0")]
    NoSuchFrame {
        /// The frame asked for.
        frame: usize,
        /// The number of frames.
        count: usize,
    },
    /// A box reaches outside the grid.
    #[error("the box from {:?} up to {:?} is not inside the volume of {dims:?} voxels", bounds.min, bounds.end)]
    OutsideVolume {
        /// The box.
        bounds: VoxelBox,
        /// The grid's size.
        dims: [usize; 3],
    },
    /// A histogram's range or number of bins is unusable.
    #[error(
        "a histogram needs 1 to {} bins and a finite range that does not fall, not {bins} over \
         {range:?}",
        Binning::MAX_BINS
    )]
    InvalidHistogram {
        /// The range asked for.
        range: [f64; 2],
        /// The bins asked for.
        bins: usize,
    },
    /// A host's kernel needs a CUDA path.
    #[error("a kernel needs CUDA, but this editor runs on the CPU")]
    NeedsCuda,
    /// A host's kernel reported this.
    #[error("the kernel failed: {0}")]
    Kernel(String),
    /// A region names a volume that the editor has not been given.
    #[error("there is no volume named {0:?}")]
    NoSuchVolume(String),
    /// No part of a volume lies within the scan.
    #[error(
        "{name} lies wholly outside the scan: it spans {volume}, and the scan {scan}. Check that \
         the two belong together, and are registered to each other"
    )]
    #[non_exhaustive]
    VolumeMissesScan {
        /// What the volume is called.
        name: String,
        /// Where it lies, in words.
        volume: String,
        /// Where the scan lies.
        scan: String,
    },
}

impl Error {
    /// Whether memory ran out, so that the same call may work once some is freed.
    pub fn is_out_of_memory(&self) -> bool {
        matches!(
            self,
            Self::Memory(_)
                | Self::Cuda(CudaError::OutOfMemory(_))
                | Self::Gl(GlError::OutOfMemory(_))
        )
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

impl From<SegmentError> for Error {
    fn from(error: SegmentError) -> Self {
        match error {
            SegmentError::Cancelled => Self::Cancelled,
            SegmentError::Memory(cause) => Self::Memory(cause),
            other => Self::Segment(other),
        }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
