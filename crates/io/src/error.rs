use std::io;
use std::path::{Path, PathBuf};

use voxcarve_volume::{Cancelled, GridError, OutOfMemory};

use crate::{LabelTableError, Misfit, NotLabels, SeriesSummary, scan_endings};

/// The result of reading or writing a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A file, and why it could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    path: PathBuf,
    cause: Cause,
}

impl Error {
    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the caller stopped the work.
    pub fn is_cancelled(&self) -> bool {
        matches!(self.cause, Cause::Cancelled(_))
    }

    /// How the labels differ from their scan, if that is why they were refused.
    pub fn misfit(&self) -> Option<&Misfit> {
        match &self.cause {
            Cause::Misfit(misfit) => Some(misfit),
            _ => None,
        }
    }

    /// The series to choose from, if it failed because there are several.
    pub fn several_series(&self) -> Option<&[SeriesSummary]> {
        match &self.cause {
            Cause::SeveralSeries(series) => Some(series),
            _ => None,
        }
    }

    /// Whether it failed for slices that [can be resampled](crate::ReadOptions::resample_slices).
    pub fn has_uneven_slices(&self) -> bool {
        matches!(self.cause, Cause::UnevenSlices(_))
    }

    /// Whether a format has found that the file is not one of its own.
    pub(crate) fn is_other_format(&self) -> bool {
        matches!(self.cause, Cause::UnknownFormat | Cause::Folder)
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error("the file is empty")]
    Empty,
    #[error("this folder holds no DICOM image and no TIFF slice")]
    Folder,
    #[error("this is not a NIfTI, Analyze, NRRD, MetaImage, MGZ, DICOM or TIFF file")]
    UnknownFormat,
    #[error("it holds {} series, and one must be chosen", .0.len())]
    SeveralSeries(Vec<SeriesSummary>),
    #[error("there is no series {asked_for}: it holds {found}")]
    NoSuchSeries { asked_for: usize, found: usize },
    /// The slices lie in one stack, and could be resampled to an even spacing.
    #[error("{0}")]
    UnevenSlices(String),
    /// A file is valid but cannot be read, or voxels cannot be written. The text says what to do.
    #[error("{0}")]
    Unsupported(String),
    #[error("the pixel data cannot be read: {0}")]
    Pixels(String),
    #[error("the other half of this pair, {}, is missing", .0.display())]
    MissingHalf(PathBuf),
    #[error(
        "saving here would replace {}, which belongs to {}; give that name to replace that scan, or \
         choose another", half.display(), owner.display()
    )]
    HalfOfAnotherPair { half: PathBuf, owner: PathBuf },
    #[error(
        "{} is in the way, since programs take an Analyze scan's position from a file of that \
         name; move it, or save as .nii", .0.display()
    )]
    MatFileInTheWay(PathBuf),
    #[error("another program keeps writing this pair; try again when it has finished")]
    KeepsChanging,
    #[error("the file is truncated: it ends within its header")]
    TruncatedHeader,
    #[error("the file is truncated: its header needs {needed} bytes, and there are {found}")]
    Truncated { needed: u64, found: u64 },
    #[error(
        "the file is truncated: its header needs {needed} bytes, more than {compressed} compressed \
         bytes can hold"
    )]
    TruncatedGzip { needed: u64, compressed: u64 },
    #[error(
        "the file is far longer than its header says: over {limit} bytes follow the {needed} bytes \
         of voxels"
    )]
    TooLong { needed: u64, limit: u64 },
    #[error("the header is invalid: {0}")]
    Header(String),
    #[error("the voxel type {0} is not supported")]
    VoxelType(String),
    #[error(transparent)]
    Size(GridError),
    #[error("the header's {from} cannot place the voxels: {error}")]
    Affine { from: &'static str, error: GridError },
    #[error("the file has {found} {what}, and the limit is {limit}")]
    Limit { what: &'static str, found: u128, limit: u64 },
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    #[error("the new grid of {} x {} x {} voxels is too large: {cause}", dims[0], dims[1], dims[2])]
    NewGridTooLarge { dims: [usize; 3], cause: OutOfMemory },
    #[error("the name must end in {}", one_of(scan_endings().iter().copied()))]
    OutputName,
    #[error("{0} images are not written; save the scan as .nii.gz or .nrrd")]
    ReadOnlyFormat(&'static str),
    #[error("{0} holds labels, and not a scan; save the scan as .nii.gz or .nrrd")]
    OnlyForLabels(&'static str),
    #[error("the file changed on disk while it was being edited")]
    ChangedOnDisk,
    #[error("the voxels given for frame {0} do not have this file's size and type")]
    MismatchedFrame(usize),
    #[error("the crop box holds no voxel")]
    EmptyCrop,
    #[error(transparent)]
    Misfit(#[from] Misfit),
    #[error("this is not a label file: {0}")]
    NotLabels(#[from] NotLabels),
    #[error(transparent)]
    LabelTable(#[from] LabelTableError),
}

/// Fails if a file has more than `limit` of something, such as frames.
pub(crate) fn check_limit(what: &'static str, found: usize, limit: u64) -> Result<(), Cause> {
    if found as u64 > limit {
        return Err(Cause::Limit { what, found: found as u128, limit });
    }
    Ok(())
}

/// Joins words as in "a, b or c".
fn one_of<'a>(words: impl Iterator<Item = &'a str>) -> String {
    match Vec::from_iter(words).as_slice() {
        [] => String::new(),
        [only] => (*only).to_owned(),
        [others @ .., last] => format!("{} or {last}", others.join(", ")),
    }
}

/// Names the file that a failure is about.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T, C: Into<Cause>> At<T> for Result<T, C> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error { path: path.to_owned(), cause: cause.into() })
    }
}
