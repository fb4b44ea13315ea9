//! The line that a brush is dragged along, in 3D or on a slice.

use std::rc::Rc;

use anyhow::Result;
use egui::{Color32, Painter, Pos2};
use voxcarve_canvas::{Canvas, lengths};
use voxcarve_edit::{Region, Stroke};
use voxcarve_raycast::FrozenDepth;

use super::outline;
use super::pen::Pen;
use super::voxel_reach::VoxelReach;
use crate::scan::BrushTip;
use crate::view_space::{Pointer, ViewFrame};

/// Between neighbouring pixels, a surface that recedes by more than this many is taken to end.
const STEEPEST_SLOPE: f64 = 4.0;

pub(super) struct Trace {
    tip: BrushTip,
    pen: Pen,
    /// On a slice that is at a slant to the grid, what widens the pen's line.
    reach: Option<VoxelReach>,
    /// In 3D, the surface as it was at the press. A brush that followed the edited surface would
    /// drill into the scan while it is held still.
    surface: Option<Rc<FrozenDepth>>,
    /// What the stroke is cut to: its slice, or what the 3D view shows.
    limits: Vec<Region>,
    last_pos: Pos2,
    finest_mm: f64,
}

impl Trace {
    /// `None` if the press was off the volume in 3D.
    pub fn begin(
        pointer: &Pointer,
        canvas: &mut Canvas,
        mut tip: BrushTip,
    ) -> Result<Option<Self>> {
        let view = &pointer.view;
        let surface = view.plane().is_none().then(|| canvas.surface()).transpose()?;
        if let Some(surface) = &surface
            && surface.pick(view.pixel(pointer.pos))?.is_none()
        {
            return Ok(None);
        }
        let grid = canvas.document.grid();
        let mut limits = pointer.visible_part(canvas);
        limits.extend(view.one_slice(grid).filter(|_| tip.single_slice).into_iter().flatten());
        let is_slanted = view.plane().is_some_and(|plane| plane.layer_axis(grid).is_none());
        if is_slanted {
            tip.radius_mm = tip.radius_mm.max(VoxelReach::least_radius_mm(grid));
        }
        let mut trace = Self {
            tip,
            pen: Pen::new(tip.radius_mm / 8.0),
            reach: is_slanted.then(|| VoxelReach::new(grid, tip.radius_mm)),
            surface,
            limits,
            last_pos: pointer.pos,
            finest_mm: lengths::finest_mm(grid),
        };
        trace.drag(pointer)?;
        Ok(Some(trace))
    }

    pub fn drag(&mut self, pointer: &Pointer) -> Result<()> {
        let view = &pointer.view;
        let from = std::mem::replace(&mut self.last_pos, pointer.pos);
        // Every pixel on the way counts, or a quick drag would cut corners through the volume.
        let steps =
            (f64::from(from.distance(pointer.pos)) * view.pixels_per_point()).ceil().max(1.0);
        for step in 1..=steps as u32 {
            let pos = from.lerp(pointer.pos, step as f32 / steps as f32);
            let point = match &self.surface {
                // What is outside the view cannot be seen, so it is not drawn on.
                _ if !view.rect.contains(pos) => None,
                Some(surface) => surface.pick(view.pixel(pos))?.map(|hit| hit.position_mm),
                None => view.on_plane(pos),
            };
            match point {
                Some(point) => {
                    let pixel_mm = view.mm_per_point(point) / view.pixels_per_point();
                    self.pen.move_to(point, STEEPEST_SLOPE * pixel_mm + self.finest_mm);
                }
                None => self.pen.lift(),
            }
        }
        self.widen();
        Ok(())
    }

    pub fn end(&mut self, pointer: &Pointer) -> Result<()> {
        self.drag(pointer)?;
        self.pen.lift();
        self.widen();
        Ok(())
    }

    fn widen(&mut self) {
        if let Some(reach) = &mut self.reach {
            reach.follow(self.pen.points_mm());
        }
    }

    /// The line so far. It only ever grows at its end.
    pub fn points_mm(&self) -> &[Option<[f64; 3]>] {
        self.reach.as_ref().map_or(self.pen.points_mm(), VoxelReach::points_mm)
    }

    pub fn stroke(&self) -> Stroke {
        let BrushTip { radius_mm, hardness, .. } = self.tip;
        Stroke { points_mm: self.points_mm().to_vec(), radius_mm, hardness }
    }

    pub fn limits(&self) -> &[Region] {
        &self.limits
    }
}

/// Draws the brush where it would land, in the pointer's view and on the slices that it cuts.
pub(super) fn paint_brush(
    trace: Option<&Trace>,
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
    let surface = match trace.and_then(|trace| trace.surface.clone()) {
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
