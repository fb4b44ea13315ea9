//! A project: a scan with its label layers, overlays, views and measurements.
//!
//! It names files and holds no voxels. Whatever the viewer opens is first described as a project,
//! be it one scan, a recent file or a case of a review.

mod file;
mod format;
mod label_files;
mod missing;
mod opening;
mod read;
mod read_question;

pub use self::file::{PROJECT_ENDINGS, ProjectFile, is_project_file, openable_endings};
pub use self::format::{LabelLayerEntry, OverlayEntry, Project, ScanEntry, ViewsEntry};
pub use self::opening::Opening;
pub use self::read::ReadProject;
pub use self::read_question::ReadQuestion;
