//! One brush stroke that edits as it is drawn, from press to release.

use anyhow::Result;
use egui::{Color32, Painter};
use voxcarve_canvas::Canvas;
use voxcarve_edit::{Edit, Layer, Region, Stroke};

use super::tool::ToolContext;
use super::trace::{Trace, paint_brush};
use crate::scan::{BrushTip, Masking, limited};
use crate::view_space::{Pointer, ViewFrame};

/// How many of a stroke's points are looked at to explain why it changed nothing.
const PROBES: usize = 32;

struct DrawnStroke {
    trace: Trace,
    /// The tool's edit, with the points applied so far.
    edit: Edit,
    /// The masking that it was last applied with. That can change during a stroke, since a number
    /// that is being typed takes effect only after the press.
    masking: Option<Masking>,
}

/// What every brush tool holds, and passes its events on to.
#[derive(Default)]
pub(super) struct Stroking(Option<DrawnStroke>);

impl Stroking {
    /// Begins a stroke with the edit that `edit_of` makes from its region.
    /// Returns false if the press was off the volume in 3D.
    pub fn press(
        &mut self,
        pointer: &Pointer,
        context: &mut ToolContext,
        tip: BrushTip,
        edit_of: impl FnOnce(Region) -> Edit,
    ) -> Result<bool> {
        context.cancel_preview()?;
        let Some(trace) = Trace::begin(pointer, context.canvas, tip)? else { return Ok(false) };
        let edit = edit_of(limited(Region::Stroke(trace.stroke()), trace.limits().to_vec()));
        self.0 = Some(DrawnStroke { trace, edit, masking: None });
        self.update(context)?;
        Ok(true)
    }

    pub fn drag(&mut self, pointer: &Pointer) -> Result<()> {
        self.0.as_mut().map_or(Ok(()), |active| active.trace.drag(pointer))
    }

    /// Applies what has been drawn since the last call.
    pub fn update(&mut self, context: &mut ToolContext) -> Result<()> {
        let Some(active) = &mut self.0 else { return Ok(()) };
        let masking = context.scope.masking;
        let mut is_outdated = active.masking.replace(masking) != Some(masking);
        if let Some(stroke) = stroke_of(&mut active.edit.region) {
            let new_points = &active.trace.points_mm()[stroke.points_mm.len()..];
            is_outdated |= !new_points.is_empty();
            stroke.points_mm.extend_from_slice(new_points);
        }
        if is_outdated {
            let document = &mut context.canvas.document;
            document.update(&context.scope.limit(active.edit.clone(), document)?)?;
        }
        Ok(())
    }

    pub fn release(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        if let Some(active) = &mut self.0 {
            active.trace.end(pointer)?;
        }
        self.update(context)?;
        let Some(DrawnStroke { trace, edit, .. }) = self.0.take() else { return Ok(()) };
        let changed = context.canvas.document.commit()?;
        if changed == 0 && edit.action.layer() == Layer::Labels {
            let points = trace.points_mm();
            let probes = points.iter().step_by(points.len().div_ceil(PROBES).max(1));
            context.explain_protected_label(probes.flatten().copied());
        }
        Ok(())
    }

    pub fn cancel(&mut self, context: &mut ToolContext) -> Result<()> {
        if self.0.take().is_some() {
            context.canvas.document.cancel()?;
        }
        Ok(())
    }

    /// Draws the brush where it would land.
    pub fn overlay(
        &self,
        painter: &Painter,
        view: &ViewFrame,
        pointer: Option<&Pointer>,
        canvas: &mut Canvas,
        tip: BrushTip,
        colour: Color32,
    ) -> Result<()> {
        let trace = self.0.as_ref().map(|active| &active.trace);
        paint_brush(trace, painter, view, pointer, canvas, tip, colour)
    }
}

fn stroke_of(region: &mut Region) -> Option<&mut Stroke> {
    match region {
        Region::Stroke(stroke) => Some(stroke),
        Region::And(parts) => parts.iter_mut().find_map(stroke_of),
        _ => None,
    }
}
