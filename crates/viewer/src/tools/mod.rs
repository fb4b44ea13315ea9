//! The tools. Each is a small state machine that turns a gesture or its controls into an `Edit`.

mod brush;
mod brush_settings;
mod clicks;
mod fill;
mod filter;
mod islands;
mod lasso;
pub(crate) mod lengths;
mod mesh;
mod navigate;
mod outline;
mod paint;
mod pen;
mod plane_cut;
mod pointer;
mod preview_controls;
mod ruler;
mod scissors;
mod shaping;
mod stroking;
mod subject;
mod threshold;

use anyhow::Result;
use egui::{CursorIcon, Key, Painter, Ui};

use self::brush::{Brush, BrushKind};
pub use self::brush_settings::BrushSettings;
pub(crate) use self::mesh::Mesh;
pub use self::pointer::Pointer;
use self::stroking::Stroking;
pub use self::subject::Subject;
use crate::document::Document;
use crate::ui::icons::Icon;
use crate::views::ViewFrame;
use crate::workspace::Workspace;

/// Every tool, in the order of the toolbox. They are made anew for each scan.
pub(crate) fn all(document: &Document) -> Vec<Box<dyn Tool>> {
    let [paint, seeds, between] = paint::Paint::all(document);
    let [margin, hollow, holes] = shaping::Shaping::all(document);
    vec![
        Box::new(navigate::Navigate),
        Box::new(Brush::new(BrushKind::Carve, document)),
        Box::new(Brush::new(BrushKind::Add, document)),
        Box::new(Brush::new(BrushKind::Smooth, document)),
        Box::new(Brush::new(BrushKind::Restore, document)),
        Box::new(scissors::Scissors::new(document)),
        Box::new(threshold::Threshold::new()),
        Box::new(fill::Fill::new(document)),
        Box::new(paint),
        Box::new(seeds),
        Box::new(between),
        Box::new(plane_cut::PlaneCut::default()),
        Box::new(islands::Islands::new(document)),
        Box::new(margin),
        Box::new(hollow),
        Box::new(holes),
        Box::new(filter::Filter::new(document)),
        Box::new(ruler::Ruler::default()),
        Box::new(Mesh::new()),
    ]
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
}

/// What a scan must allow for a tool to be of any use.
#[derive(Clone, Copy)]
pub enum Needs {
    Nothing,
    /// One value in each voxel, which a colour scan lacks.
    Values,
    /// That those values can be changed. Without it, labels still can.
    EditableValues,
}

/// An error from any method shows in the window, and one from a gesture also cancels it.
pub trait Tool {
    fn info(&self) -> ToolInfo;

    /// Its controls, shown in every frame while it is chosen.
    fn options(&mut self, _ui: &mut Ui, _workspace: &mut Workspace) -> Result<()> {
        Ok(())
    }

    /// The left button went down. Returns whether the tool takes the gesture; if not, the drag
    /// rotates the 3D view or moves the crosshair.
    fn press(&mut self, _pointer: &Pointer, _workspace: &mut Workspace) -> Result<bool> {
        Ok(false)
    }

    /// The pointer moved, which it may do many times in a frame.
    fn drag(&mut self, _pointer: &Pointer, _workspace: &mut Workspace) -> Result<()> {
        Ok(())
    }

    fn release(&mut self, _pointer: &Pointer, _workspace: &mut Workspace) -> Result<()> {
        Ok(())
    }

    /// Called once a frame after the input, so that many moves cost one edit.
    fn update(&mut self, _workspace: &mut Workspace) -> Result<()> {
        Ok(())
    }

    /// Gives up the gesture, on Esc, undo or a change of tool. The workspace cancels a preview.
    fn cancel(&mut self, _workspace: &mut Workspace) -> Result<()> {
        Ok(())
    }

    /// Draws over one view. The pointer may be in another.
    fn overlay(
        &mut self,
        _painter: &Painter,
        _view: &ViewFrame,
        _pointer: Option<&Pointer>,
        _workspace: &mut Workspace,
    ) -> Result<()> {
        Ok(())
    }
}
