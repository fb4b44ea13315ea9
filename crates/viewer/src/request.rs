//! What a tool, a menu or a panel returns when it wants more than to change its own state.

use crate::bindings::Command;
use crate::services::Remedy;
use crate::tasks::Task;

pub enum Request {
    /// Do what this command's key does.
    Command(Command),
    /// Lift the lock, or whatever else has stopped an edit.
    Remedy(Remedy),
    /// Choose the tool with this name.
    ChooseTool(&'static str),
    /// Open a dialog of this label's menu.
    LabelDialog(u16, LabelDialog),
    /// Open the dialog that crops, pads and resamples.
    CropDialog,
    /// Open the dialog that shows and clears the header's text.
    HeaderTextDialog,
    /// Open the dialog that lists the unsaved work that crashes have left.
    JournalsDialog,
    /// Begin work that takes several frames.
    Start(Box<dyn Task>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum LabelDialog {
    Merge,
    Subtract,
    Intersect,
    Renumber,
    Smooth,
    SmoothAll,
}

impl Request {
    pub fn start(task: impl Task + 'static) -> Self {
        Self::Start(Box::new(task))
    }
}
