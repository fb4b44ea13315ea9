//! One brush stroke, from press to release, in 3D or on a slice.

use std::rc::Rc;
use voxcarve_canvas::{Canvas, lengths};

use anyhow::Result;
use egui::{Color32, Painter, Pos2};
use voxcarve_edit::{Edit, Region, Stroke};
use voxcarve_raycast::FrozenDepth;

use super::outline;
use super::pen::Pen;
use super::tool::ToolContext;
use crate::scan::{BrushTip, Masking, limited};
use crate::view_space::{Pointer, ViewFrame};

/// Between neighbouring pixels, a surface that recedes by more than this many is taken to end.
const STEEPEST_SLOPE: f64 = 4.0;

struct DrawnStroke {
    /// The tool's edit, with the points applied so far.
    edit: Edit,
    /// What it was last applied within. A limit that is still being typed arrives after the press.
    masking: Masking,
    pen: Pen,
    /// In 3D, the surface as it was at the press. On the live one, a held brush would drill.
    surface: Option<Rc<FrozenDepth>>,
    last_pos: Pos2,
    /// How many points the editor has been given.
    applied: usize,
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
        let canvas = &mut *context.canvas;
        let view = &pointer.view;
        let surface = view.plane().is_none().then(|| canvas.surface()).transpose()?;
        if let Some(surface) = &surface
            && surface.pick(view.pixel(pointer.pos))?.is_none()
        {
            return Ok(false);
        }
        let BrushTip { radius_mm, hardness, single_slice } = tip;
        let slab = view.slab(canvas.document.grid()).filter(|_| single_slice);
        let limits = pointer.visible_part(canvas).into_iter().chain(slab.into_iter().flatten());
        let stroke = Region::Stroke(Stroke { points_mm: Vec::new(), radius_mm, hardness });
        let edit = edit_of(limited(stroke, limits));
        let masking = context.scope.masking;
        let pen = Pen::new(radius_mm / 8.0);
        self.0 =
            Some(DrawnStroke { edit, masking, pen, surface, last_pos: pointer.pos, applied: 0 });
        self.drag(pointer, context)?;
        self.update(context)?;
        Ok(true)
    }

    pub fn drag(&mut self, pointer: &Pointer, context: &ToolContext) -> Result<()> {
        let Some(active) = &mut self.0 else { return Ok(()) };
        let view = &pointer.view;
        let from = std::mem::replace(&mut active.last_pos, pointer.pos);
        let finest_mm = lengths::finest_mm(context.canvas.document.grid());
        // Every pixel on the way counts, or a quick drag would cut corners through the volume.
        let steps =
            (f64::from(from.distance(pointer.pos)) * view.pixels_per_point()).ceil().max(1.0);
        for step in 1..=steps as u32 {
            let pos = from.lerp(pointer.pos, step as f32 / steps as f32);
            let point = match &active.surface {
                // What is outside the view cannot be seen, so it is not drawn on.
                _ if !view.rect.contains(pos) => None,
                Some(surface) => surface.pick(view.pixel(pos))?.map(|hit| hit.position_mm),
                None => view.on_plane(pos),
            };
            match point {
                Some(point) => {
                    let pixel_mm = view.mm_per_point(point) / view.pixels_per_point();
                    active.pen.move_to(point, STEEPEST_SLOPE * pixel_mm + finest_mm);
                }
                None => active.pen.lift(),
            }
        }
        Ok(())
    }

    /// Applies what has been drawn since the last call.
    pub fn update(&mut self, context: &mut ToolContext) -> Result<()> {
        let Some(active) = &mut self.0 else { return Ok(()) };
        let new_points = &active.pen.points_mm()[active.applied..];
        let remasked = active.masking != context.scope.masking;
        active.masking = context.scope.masking;
        if remasked || !new_points.is_empty() {
            if let Some(stroke) = stroke_of(&mut active.edit.region) {
                stroke.points_mm.extend_from_slice(new_points);
            }
            active.applied += new_points.len();
            let document = &mut context.canvas.document;
            document.update(&context.scope.limit(active.edit.clone(), document))?;
        }
        Ok(())
    }

    pub fn release(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        self.drag(pointer, context)?;
        if let Some(active) = &mut self.0 {
            active.pen.lift();
        }
        self.update(context)?;
        if self.0.take().is_some() {
            context.canvas.document.commit()?;
        }
        Ok(())
    }

    pub fn cancel(&mut self, context: &mut ToolContext) -> Result<()> {
        if self.0.take().is_some() {
            context.canvas.document.cancel()?;
        }
        Ok(())
    }

    /// Draws the brush where it would land, in the pointer's view and on the slices that it cuts.
    pub fn overlay(
        &self,
        painter: &Painter,
        view: &ViewFrame,
        pointer: Option<&Pointer>,
        canvas: &mut Canvas,
        tip: BrushTip,
        colour: Color32,
    ) -> Result<()> {
        let Some(pointer) = pointer else { return Ok(()) };
        let radius_mm = tip.radius_mm;
        if let Some(centre) = pointer.view.on_plane(pointer.pos) {
            if view.id == pointer.view.id || !tip.single_slice {
                outline::on_slice(painter, view, centre, radius_mm, colour);
            }
            return Ok(());
        }
        let surface = match self.0.as_ref().and_then(|active| active.surface.clone()) {
            Some(frozen) => frozen,
            None => canvas.surface()?,
        };
        let Some(hit) = surface.pick(pointer.view.pixel(pointer.pos))? else { return Ok(()) };
        outline::on_slice(painter, view, hit.position_mm, radius_mm, colour);
        if view.id == pointer.view.id {
            outline::on_surface(painter, pointer, &surface, hit.position_mm, radius_mm, colour)?;
        }
        Ok(())
    }
}

fn stroke_of(region: &mut Region) -> Option<&mut Stroke> {
    match region {
        Region::Stroke(stroke) => Some(stroke),
        Region::And(parts) => parts.iter_mut().find_map(stroke_of),
        _ => None,
    }
}
