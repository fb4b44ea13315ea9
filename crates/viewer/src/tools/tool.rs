//! What a tool is, and what it may touch.

use anyhow::Result;
use egui::{CursorIcon, Key, Painter, Ui};
use voxcarve_canvas::{Canvas, Measurement};
use voxcarve_document::LabelNames;
use voxcarve_edit::{Edit, Layer};

use crate::bindings::Command;
use crate::request::Request;
use crate::scan::{
    BrushSettings, EditScope, OpenScan, Preview, SeedStrokes, Subject, label_refusal,
};
use crate::services::Notices;
use crate::ui::icons::Icon;
use crate::view_space::{Pointer, ViewFrame};

/// The parts of the open scan that tools share. For anything else a tool returns a [`Request`].
pub struct ToolContext<'a> {
    pub canvas: &'a mut Canvas,
    pub preview: &'a mut Preview,
    pub subject: &'a mut Subject,
    pub brush: &'a mut BrushSettings,
    pub seeds: &'a mut SeedStrokes,
    pub measurements: &'a mut Vec<Measurement>,
    pub scope: &'a EditScope,
    pub notices: &'a mut Notices,
}

impl<'a> ToolContext<'a> {
    pub fn new(scan: &'a mut OpenScan, notices: &'a mut Notices) -> Self {
        let OpenScan { canvas, preview, subject, brush, seeds, measurements, scope, .. } = scan;
        Self { canvas, preview, subject, brush, seeds, measurements, scope, notices }
    }

    pub fn label_names(&self) -> &LabelNames {
        self.canvas.document.label_names()
    }

    pub fn choose_label(&mut self, label: u16) {
        self.subject.choose_label(label, &mut self.canvas.document);
    }

    pub fn cancel_preview(&mut self) -> Result<()> {
        self.preview.cancel(&mut self.canvas.document)
    }

    /// If a locked or hidden label lies at any of these points, tells the user that it is not changed.
    pub fn explain_protected_label(&mut self, points_mm: impl IntoIterator<Item = [f64; 3]>) {
        let document = &mut self.canvas.document;
        let protection = self.scope.protection(document.label_names());
        if protection.labels().is_empty() {
            return;
        }
        let protected = points_mm.into_iter().find_map(|point| {
            let voxel = document.grid().nearest_voxel(point.into())?;
            let label = document.value_at(Layer::Labels, voxel)? as u16;
            protection.contains(label).then_some(label)
        });
        if let Some(label) = protected {
            self.notices.offer(label_refusal(label, document.label_names()));
        }
    }
}

/// How a tool appears in the toolbox and the help.
#[derive(Clone, Copy)]
pub struct ToolInfo {
    pub name: &'static str,
    pub key: Option<Key>,
    pub icon: Icon,
    /// One sentence on how to use it.
    pub hint: &'static str,
    pub cursor: CursorIcon,
    pub needs: Needs,
    pub target: Target,
}

/// What a tool changes, as its controls stand. The toolbox is grouped by it.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Nothing,
    Scan,
    /// The active label.
    Label,
    AllLabels,
    /// Whichever of the two the user has chosen.
    ScanOrLabel,
    ScanOrAllLabels,
}

impl Target {
    /// The layer that the tool would write now.
    pub fn layer(self, subject: &Subject) -> Option<Layer> {
        match self {
            Self::Nothing => None,
            Self::Scan => Some(Layer::Scan),
            Self::Label | Self::AllLabels => Some(Layer::Labels),
            Self::ScanOrLabel | Self::ScanOrAllLabels => Some(subject.layer),
        }
    }

    /// The layer whose brush the keys and the wheel resize.
    pub fn brush_layer(self, subject: &Subject) -> Layer {
        self.layer(subject).unwrap_or(subject.layer)
    }

    pub(super) fn has_every_label(self) -> bool {
        matches!(self, Self::AllLabels | Self::ScanOrAllLabels)
    }
}

/// What a scan must allow for a tool to be of any use.
#[derive(Clone, Copy)]
pub enum Needs {
    Nothing,
    /// One value in each voxel, which a colour scan lacks.
    Values,
    /// Values that can be changed, which a view-only scan lacks. Its labels can still be edited.
    EditableValues,
}

/// An error from any method shows in the window, and one from a gesture also cancels it.
pub trait Tool {
    fn info(&self) -> ToolInfo;

    /// Its controls, shown in every frame while it is chosen.
    fn options(&mut self, _ui: &mut Ui, _context: &mut ToolContext) -> Result<Option<Request>> {
        Ok(None)
    }

    /// The edit that its controls describe, which Enter applies. A brush has none.
    fn edit(&self, _context: &ToolContext) -> Option<Edit> {
        None
    }

    /// The left button went down. Returns whether the tool takes the gesture; if not, the drag
    /// rotates the 3D view or moves the crosshair.
    fn press(&mut self, _pointer: &Pointer, _context: &mut ToolContext) -> Result<bool> {
        Ok(false)
    }

    /// Whether it has a use for the left button. If not, the crosshair's arms can be dragged.
    fn takes_pointer(&self) -> bool {
        self.info().cursor != CursorIcon::Default
    }

    /// The pointer moved, which it may do many times in a frame.
    fn drag(&mut self, _pointer: &Pointer, _context: &mut ToolContext) -> Result<()> {
        Ok(())
    }

    fn release(&mut self, _pointer: &Pointer, _context: &mut ToolContext) -> Result<()> {
        Ok(())
    }

    /// Called once a frame after the input, so that many moves cost one edit.
    fn update(&mut self, _context: &mut ToolContext) -> Result<()> {
        Ok(())
    }

    /// Gives up the gesture, on Esc, undo or a change of tool. The caller cancels any preview.
    fn cancel(&mut self, _context: &mut ToolContext) -> Result<()> {
        Ok(())
    }

    /// Gives the tool the first claim on a command. Returns whether it has dealt with it.
    fn take_command(&mut self, _command: Command, _context: &mut ToolContext) -> Result<bool> {
        Ok(false)
    }

    /// Draws over one view. The pointer may be in another.
    fn overlay(
        &mut self,
        _painter: &Painter,
        _view: &ViewFrame,
        _pointer: Option<&Pointer>,
        _context: &mut ToolContext,
    ) -> Result<()> {
        Ok(())
    }
}
