use std::path::PathBuf;

use voxcarve_edit::RecipeError;
use voxcarve_gl::GlError;
use voxcarve_io::{Misfit, TooManyLabels};
use voxcarve_volume::{Cancelled, GridError, OutOfMemory, VolumeError};

/// The result of working on a document.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a document could not do what was asked. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error(transparent)]
    File(#[from] voxcarve_io::Error),
    #[error(transparent)]
    Editor(#[from] voxcarve_edit::Error),
    #[error(transparent)]
    Journal(#[from] voxcarve_journal::Error),
    #[error("{}: {cause}", path.display())]
    RecipeFile { path: PathBuf, cause: RecipeError },
    #[error("{title}: {cause}")]
    RecipeEdit { title: String, cause: Box<Error> },
    #[error("{scan}: there is no frame {frame}: counted from 0, the last is {last}")]
    NoSuchFrame { scan: String, frame: usize, last: usize },
    #[error("{scan}: {cause}")]
    Texture { scan: String, cause: GlError },
    #[error("{scan} is view-only: {reason}")]
    ViewOnly { scan: String, reason: String },
    #[error("there are no labels yet; paint or load some first")]
    NoLabels,
    #[error(transparent)]
    TooManyLabels(#[from] TooManyLabels),
    /// An error of the editor, with a label's number in place of its code.
    #[error("{0}")]
    AboutLabel(String),
    #[error("that label layer has been removed")]
    NoSuchLabelLayer,
    #[error("the only label layer cannot be removed")]
    OnlyLabelLayer,
    #[error("no label layer was added: {0}")]
    NoLabelLayerAdded(Box<Error>),
    #[error("the layer {layer} could not be made the active one: {cause}")]
    NotActivated { layer: String, cause: Box<Error> },
    #[error("the label names in the journal are damaged: {0}")]
    JournalledNames(voxcarve_io::Error),
    #[error("a crash now would lose the last step: {0}")]
    NotJournalled(Box<Error>),
    #[error("{editor}: {journal}")]
    NothingToSaveFrom { editor: Box<Error>, journal: Box<Error> },
    #[error("{cause}; {} had already been written", list(written))]
    PartlySaved { written: Vec<PathBuf>, cause: Box<Error> },
    #[error("there is no journal to save from")]
    NoJournal,
    #[error("the journal needs the last save, which is gone or changed")]
    LastSaveChanged,
    #[error("the voxels were lost when the editor failed to start")]
    VoxelsLost,
    #[error("this needs the file as it was opened, which the document does not keep")]
    NoOriginal,
}

impl Error {
    /// Whether the caller stopped the work.
    pub fn is_cancelled(&self) -> bool {
        match self {
            Self::File(error) => error.is_cancelled(),
            Self::Editor(error) => matches!(error, voxcarve_edit::Error::Cancelled),
            _ => false,
        }
    }

    /// How labels differ from their scan, if that is why they were refused.
    pub fn misfit(&self) -> Option<&Misfit> {
        match self {
            Self::File(error) => error.misfit(),
            _ => None,
        }
    }

    pub(crate) fn no_label_layer(self) -> Self {
        Self::NoLabelLayerAdded(Box::new(self))
    }

    /// The same failure, saying which files the save had written by then.
    pub fn after_writing(self, written: &[PathBuf]) -> Self {
        match written {
            [] => self,
            _ => Self::PartlySaved { written: written.to_vec(), cause: Box::new(self) },
        }
    }
}

fn list(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" and ")
}

/// These are all failures that the editor can have too, so they are reported as its.
macro_rules! convert_through_editor {
    ($($cause:ty),*) => {$(
        impl From<$cause> for Error {
            fn from(cause: $cause) -> Self {
                Self::Editor(cause.into())
            }
        }
    )*};
}

convert_through_editor!(Cancelled, GlError, GridError, OutOfMemory, VolumeError);
