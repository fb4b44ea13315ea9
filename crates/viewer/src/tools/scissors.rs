//! Cuts along an outline drawn in 3D or on a slice.

use anyhow::Result;
use egui::{CursorIcon, Key, Painter, Shape, Ui};
use voxcarve_edit::Edit;

use super::lasso::{Figure, Lasso};
use super::subject::{self, Setting};
use super::{Needs, Pointer, Tool, ToolInfo, lengths, outline, preview_controls};
use crate::document::Document;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::{theme, widgets};
use crate::views::ViewFrame;
use crate::workspace::{Workspace, limited};

const ICON: Icon = &[
    Circle([6., 18.], 3.2),
    Circle([18., 18.], 3.2),
    Line(&[[7.8, 15.3], [17., 2.5]]),
    Line(&[[16.2, 15.3], [7., 2.5]]),
];

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Through,
    Limited,
    OneSlice,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Drawing,
    /// The button is up, and an earlier cut may still be being applied.
    Drawn,
    Previewed,
}

pub(super) struct Scissors {
    cut: Option<(Lasso, Stage)>,
    figure: Figure,
    inside: bool,
    /// For a label: whether the cut is painted, and not erased.
    paints: bool,
    depth: Depth,
    depth_mm: f64,
    applies_at_once: bool,
}

impl Scissors {
    pub fn new(document: &Document) -> Self {
        Self {
            cut: None,
            figure: Figure::Freehand,
            inside: true,
            paints: false,
            depth: Depth::Through,
            depth_mm: lengths::round_up(lengths::diagonal_mm(document.grid()) / 15.0),
            applies_at_once: true,
        }
    }

    fn edit(&self, workspace: &Workspace) -> Result<Option<Edit>> {
        let Some((lasso, _)) = &self.cut else { return Ok(None) };
        let depth = match self.depth {
            Depth::Through => Some(Vec::new()),
            Depth::Limited => lasso.within_depth(self.figure, self.depth_mm)?,
            Depth::OneSlice => Some(
                lasso.view.slab(workspace.canvas.document.grid()).map_or(Vec::new(), Vec::from),
            ),
        };
        Ok(lasso.region(self.figure).zip(depth).map(|(inside, depth)| {
            let side = if self.inside { inside } else { !inside };
            let region = limited(side, depth.into_iter().chain(lasso.visible.clone()));
            let paints = self.paints && subject::is_label(workspace);
            (if paints { subject::add } else { subject::remove })(workspace, "Scissors", region)
        }))
    }

    fn controls(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        subject::choice(ui, workspace);
        let figures = [
            (Figure::Freehand, "Freehand"),
            (Figure::Rectangle, "Rectangle"),
            (Figure::Ellipse, "Ellipse"),
        ];
        widgets::segments(ui, &mut self.figure, &figures);
        widgets::row(ui, "Cut", "The side of the outline that changes", |ui| {
            widgets::segments(ui, &mut self.inside, &[(true, "Inside"), (false, "Outside")])
        });
        if subject::is_label(workspace) {
            widgets::row(ui, "And", "What becomes of that side", |ui| {
                widgets::segments(ui, &mut self.paints, &[(false, "Erase it"), (true, "Label it")])
            });
        }
        let tip = "Slice cuts only the slice drawn on; in 3D it cuts through";
        widgets::row(ui, "Depth", tip, |ui| {
            let depths = [
                (Depth::Through, "Through"),
                (Depth::Limited, "Limited"),
                (Depth::OneSlice, "Slice"),
            ];
            widgets::segments(ui, &mut self.depth, &depths)
        });
        if self.depth == Depth::Limited {
            let grid = workspace.canvas.document.grid();
            let tip =
                "From the nearest surface within the outline, or half to each side of a slice";
            widgets::slider(ui, "Limit", tip, lengths::reach(&mut self.depth_mm, grid));
        }
        subject::settings(ui, workspace, &[Setting::ClearTo]);
        ui.checkbox(&mut self.applies_at_once, "Apply on release")
            .on_hover_text("Otherwise the cut stays a preview, which follows these controls");
    }
}

impl Tool for Scissors {
    fn info(&self) -> ToolInfo {
        ToolInfo {
            name: "Scissors",
            key: Some(Key::Num6),
            icon: ICON,
            hint: "Draw around what to cut. Right drag rotates.",
            cursor: CursorIcon::Crosshair,
            needs: Needs::Values,
        }
    }

    fn options(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Result<()> {
        self.controls(ui, workspace);
        if matches!(self.cut, Some((_, Stage::Previewed))) {
            match self.edit(workspace)?.filter(|_| workspace.is_previewing()) {
                Some(edit) => preview_controls::show(ui, workspace, false, edit),
                None => {
                    self.cut = None;
                    workspace.cancel_preview()?;
                }
            }
        }
        Ok(())
    }

    fn press(&mut self, pointer: &Pointer, workspace: &mut Workspace) -> Result<bool> {
        workspace.apply_preview();
        self.cut = Some((Lasso::begin(pointer, &mut workspace.canvas)?, Stage::Drawing));
        Ok(true)
    }

    fn drag(&mut self, pointer: &Pointer, _: &mut Workspace) -> Result<()> {
        self.cut.iter_mut().for_each(|(lasso, _)| lasso.extend(pointer.pos));
        Ok(())
    }

    fn release(&mut self, pointer: &Pointer, workspace: &mut Workspace) -> Result<()> {
        self.drag(pointer, workspace)?;
        self.cut.iter_mut().for_each(|(_, stage)| *stage = Stage::Drawn);
        // A key that comes in the same frame must find the cut made.
        self.update(workspace)
    }

    fn update(&mut self, workspace: &mut Workspace) -> Result<()> {
        let stage = self.cut.as_ref().map(|(_, stage)| *stage);
        // Cutting the outside as it is drawn would hide what it is drawn around.
        let is_due = stage == Some(Stage::Drawn) || stage == Some(Stage::Drawing) && self.inside;
        if !is_due || workspace.is_applying() {
            return Ok(());
        }
        match self.edit(workspace)? {
            Some(edit) => workspace.preview(edit),
            None => workspace.cancel_preview()?,
        }
        if let Some((lasso, _)) = self.cut.take_if(|(_, stage)| *stage == Stage::Drawn) {
            if !workspace.is_previewing() && lasso.region(self.figure).is_some() {
                workspace
                    .notices
                    .info("No surface is within the outline to measure the depth from.");
            } else if self.applies_at_once {
                workspace.apply_preview();
            } else {
                self.cut = Some((lasso, Stage::Previewed));
            }
        }
        Ok(())
    }

    fn cancel(&mut self, _: &mut Workspace) -> Result<()> {
        self.cut = None;
        Ok(())
    }

    fn overlay(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        _: Option<&Pointer>,
        _: &mut Workspace,
    ) -> Result<()> {
        // Once the view has moved, the outline no longer lies on what it cut.
        let is_same = |drawn: &ViewFrame| {
            (drawn.id, drawn.rect, drawn.clip_from_world())
                == (view.id, view.rect, view.clip_from_world())
        };
        if let Some((lasso, _)) = self.cut.as_ref().filter(|(lasso, _)| is_same(&lasso.view)) {
            let points = lasso.outline(self.figure);
            let strokes = outline::strokes(theme::WARNING);
            painter.extend(strokes.map(|stroke| Shape::closed_line(points.clone(), stroke)));
        }
        Ok(())
    }
}
