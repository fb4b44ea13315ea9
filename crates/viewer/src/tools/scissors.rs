//! Cuts along an outline drawn in 3D or on a slice.

use anyhow::Result;
use egui::{CursorIcon, Key, Painter, Shape, Ui};
use voxcarve_canvas::{Canvas, lengths};
use voxcarve_edit::Edit;

use super::lasso::{Lasso, OutlineKind};
use super::subject_controls::Setting;
use super::tool::{Needs, Target, Tool, ToolContext, ToolInfo};
use super::{length_controls, outline, preview_controls, subject_controls};
use crate::request::Request;
use crate::scan::limited;
use crate::ui::icons::{Icon, Mark::*};
use crate::ui::{theme, widgets};
use crate::view_space::{Pointer, ViewFrame};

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
    kind: OutlineKind,
    inside: bool,
    /// For a label: whether the cut is painted, and not erased.
    paints: bool,
    depth: Depth,
    depth_mm: f64,
    applies_at_once: bool,
}

impl Scissors {
    pub fn new(canvas: &Canvas) -> Self {
        Self {
            cut: None,
            kind: OutlineKind::Freehand,
            inside: true,
            paints: false,
            depth: Depth::Through,
            depth_mm: length_controls::round_up(
                lengths::diagonal_mm(canvas.document.grid()) / 15.0,
            ),
            applies_at_once: true,
        }
    }

    fn cut_edit(&self, context: &ToolContext) -> Result<Option<Edit>> {
        let Some((lasso, _)) = &self.cut else { return Ok(None) };
        let grid = context.canvas.document.grid();
        // A limit that is thinner than the slice would spare some of the voxels that show.
        let is_within_slice =
            lasso.view.plane().is_some_and(|plane| self.depth_mm <= plane.voxel_depth_mm(grid));
        let (inside, depth) = match self.depth {
            Depth::Through => (lasso.region(self.kind), Some(Vec::new())),
            Depth::Limited if !is_within_slice => {
                (lasso.region(self.kind), lasso.within_depth(self.kind, self.depth_mm)?)
            }
            Depth::Limited | Depth::OneSlice => {
                let walls = lasso.view.one_slice(grid).map_or(Vec::new(), Vec::from);
                (lasso.region_on_slice(self.kind, grid), Some(walls))
            }
        };
        Ok(inside.zip(depth).map(|(inside, depth)| {
            let side = if self.inside { inside } else { !inside };
            let region = limited(side, depth.into_iter().chain(lasso.visible.clone()));
            if self.paints && context.subject.is_label() {
                context.subject.add("Scissors", region)
            } else {
                context.subject.remove("Scissors", region)
            }
        }))
    }

    fn controls(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<()> {
        subject_controls::active_label(ui, context)?;
        let kinds = [
            (OutlineKind::Freehand, "Freehand"),
            (OutlineKind::Rectangle, "Rectangle"),
            (OutlineKind::Ellipse, "Ellipse"),
        ];
        widgets::segments(ui, &mut self.kind, &kinds);
        widgets::row(ui, "Cut", "The side of the outline that changes", |ui| {
            widgets::segments(ui, &mut self.inside, &[(true, "Inside"), (false, "Outside")])
        });
        if context.subject.is_label() {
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
            let grid = context.canvas.document.grid();
            let tip =
                "From the nearest surface within the outline, or half to each side of a slice";
            widgets::slider(ui, "Limit", tip, length_controls::reach(&mut self.depth_mm, grid));
        }
        subject_controls::settings(ui, context, &[Setting::ClearTo]);
        ui.checkbox(&mut self.applies_at_once, "Apply on release")
            .on_hover_text("Otherwise the cut stays a preview, which follows these controls");
        Ok(())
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
            target: Target::ScanOrLabel,
        }
    }

    fn options(&mut self, ui: &mut Ui, context: &mut ToolContext) -> Result<Option<Request>> {
        self.controls(ui, context)?;
        if !matches!(self.cut, Some((_, Stage::Previewed))) {
            return Ok(None);
        }
        let edit = self.cut_edit(context)?.filter(|_| context.preview.is_active());
        if edit.is_none() {
            self.cut = None;
            context.cancel_preview()?;
        }
        Ok(preview_controls::show(ui, context.preview, edit))
    }

    fn press(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<bool> {
        context.preview.apply();
        self.cut = Some((Lasso::begin(pointer, context.canvas)?, Stage::Drawing));
        Ok(true)
    }

    fn drag(&mut self, pointer: &Pointer, _: &mut ToolContext) -> Result<()> {
        self.cut.iter_mut().for_each(|(lasso, _)| lasso.extend(pointer.pos));
        Ok(())
    }

    fn release(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        self.drag(pointer, context)?;
        self.cut.iter_mut().for_each(|(_, stage)| *stage = Stage::Drawn);
        // A key that comes in the same frame must find the cut made.
        self.update(context)
    }

    fn update(&mut self, context: &mut ToolContext) -> Result<()> {
        let stage = self.cut.as_ref().map(|(_, stage)| *stage);
        // Cutting the outside as it is drawn would hide what it is drawn around.
        let is_due = stage == Some(Stage::Drawn) || stage == Some(Stage::Drawing) && self.inside;
        if !is_due || context.preview.is_applying() {
            return Ok(());
        }
        match self.cut_edit(context)? {
            Some(edit) => context.preview.show(edit),
            None => context.cancel_preview()?,
        }
        if let Some((lasso, _)) = self.cut.take_if(|(_, stage)| *stage == Stage::Drawn) {
            if !context.preview.is_active() && lasso.region(self.kind).is_some() {
                context.notices.info("No surface is within the outline to measure the depth from.");
            } else if self.applies_at_once {
                context.preview.apply();
            } else {
                self.cut = Some((lasso, Stage::Previewed));
            }
        }
        Ok(())
    }

    fn cancel(&mut self, _: &mut ToolContext) -> Result<()> {
        self.cut = None;
        Ok(())
    }

    fn overlay(
        &mut self,
        painter: &Painter,
        view: &ViewFrame,
        _: Option<&Pointer>,
        _: &mut ToolContext,
    ) -> Result<()> {
        // Once the view has moved, the outline no longer lies on what it cut.
        let is_same = |drawn: &ViewFrame| {
            drawn.id == view.id
                && drawn.rect == view.rect
                && drawn.clip_from_world() == view.clip_from_world()
        };
        if let Some((lasso, _)) = self.cut.as_ref().filter(|(lasso, _)| is_same(&lasso.view)) {
            let points = lasso.outline(self.kind);
            let strokes = outline::strokes(theme::WARNING);
            painter.extend(strokes.map(|stroke| Shape::closed_line(points.clone(), stroke)));
        }
        Ok(())
    }
}
