//! Work that takes several frames, because it asks the user something or waits for a job.
//!
//! Each task is a state machine: an enum of what it is waiting for, and an `advance` that moves
//! through as many states as it can. `ready!` returns to the frame when a state has to wait, and `?`
//! ends the task, quietly if the user cancelled and with a notice otherwise.

mod add_masks;
mod bring_label;
mod change_label;
mod change_layers;
mod compare;
mod export;
mod export_recipe;
mod find_label;
mod label_change;
mod label_names;
mod leave;
mod load_labels;
pub mod look_files;
mod measure_labels;
pub mod measurements;
mod mesh_making;
mod mesh_saving;
mod open;
pub mod overlays;
mod read_labels;
mod recover;
pub mod regrid;
pub mod review;
mod run_recipe;
mod save;
mod save_case;
mod save_files;
mod save_work;
mod screenshot;
mod settle;
mod task;
mod with_file;
mod write_file;

pub use self::add_masks::AddMasks;
pub use self::bring_label::{BringLabel, Transfer};
pub use self::change_label::ChangeLabel;
pub use self::change_layers::{ChangeLayers, LayerChange};
pub use self::compare::CompareLabels;
pub use self::export::*;
pub use self::export_recipe::ExportRecipe;
pub use self::find_label::FindLabel;
pub use self::label_change::{LabelChange, Operand, check_unlocked};
pub use self::label_names::{export_label_names, import_label_names};
pub use self::leave::Quit;
pub use self::load_labels::LoadLabels;
pub use self::measure_labels::MeasureLabels;
pub use self::mesh_making::{MadeMeshes, MakeMeshes, MeshSlot, MeshSpec, VoxelsVersion};
pub use self::mesh_saving::SaveMeshes;
pub use self::open::OpenScanFile;
pub use self::read_labels::RefusedLabels;
pub use self::recover::Recover;
pub use self::run_recipe::RunRecipe;
pub use self::save::{Save, SaveMode};
pub use self::save_work::SaveWork;
pub use self::screenshot::TakeScreenshot;
pub use self::task::{Advance, Comparison, LoadedScan, Outcome, Task, TaskContext, Tasks};
pub use self::write_file::WriteFile;
