//! What the pointer points at.

use anyhow::Result;
use egui::{Modifiers, Pos2};
use voxcarve_canvas::Canvas;
use voxcarve_edit::{Layer, Region};
use voxcarve_volume::nalgebra::Point3;

use super::frame::ViewFrame;
use super::hidden::{shown_part, wall_tolerance_mm};

/// How far under a surface its material is looked for, in voxels.
const DEPTHS: [f64; 5] = [0.0, 0.5, 1.0, 1.5, 2.0];

#[derive(Clone, Debug)]
pub struct Pointer {
    pub view: ViewFrame,
    pub pos: Pos2,
    pub modifiers: Modifiers,
}

impl Pointer {
    /// A press that moves fewer points than this is a click.
    pub const CLICK_SLOP: f32 = 3.0;

    /// The visible surface in 3D, or the point of a slice if that is within the scan.
    pub fn hit(&self, canvas: &mut Canvas) -> Result<Option<Point3<f64>>> {
        Ok(match self.view.on_plane(self.pos) {
            Some(at) => canvas.document.grid().nearest_voxel(at).map(|_| at),
            None => canvas.pick(self.view.pixel(self.pos))?.map(|hit| hit.position_mm),
        })
    }

    /// The voxel of a slice or, in 3D, those at and just under the surface that are not hidden,
    /// outermost first.
    pub fn voxels(&self, canvas: &mut Canvas) -> Result<Vec<[usize; 3]>> {
        let grid = *canvas.document.grid();
        if let Some(at) = self.view.on_plane(self.pos) {
            return Ok(grid.nearest_voxel(at).into_iter().collect());
        }
        let hit = canvas.surface()?.pick(self.view.pixel(self.pos))?;
        let Some(hit) = hit else { return Ok(Vec::new()) };
        let voxels_per_mm = grid.voxel_from_world().transform_vector(&hit.normal).norm();
        let points = DEPTHS.map(|depth| hit.position_mm - hit.normal * depth / voxels_per_mm);
        let hiding = canvas.view.hiding();
        let shows = |voxel: &[usize; 3]| {
            let centre_mm = grid.world_mm(voxel.map(|index| index as f64));
            hiding.depth_mm(centre_mm) <= wall_tolerance_mm(&grid)
        };
        Ok(points.into_iter().filter_map(|at| grid.nearest_voxel(at)).filter(shows).collect())
    }

    /// The centre and the value of the voxel that the user means. A surface in 3D lies where its
    /// material only begins, so this is the brightest voxel just under it.
    pub fn material(&self, canvas: &mut Canvas) -> Result<Option<(Point3<f64>, f64)>> {
        let grid = *canvas.document.grid();
        // Reversed, because of equal values the last wins, and the outermost should.
        let voxels = self.voxels(canvas)?.into_iter().rev();
        let values = voxels.filter_map(|voxel| {
            let value = canvas.document.value_at(Layer::Scan, voxel).filter(|v| v.is_finite())?;
            Some((grid.world_mm(voxel.map(|index| index as f64)), value))
        });
        Ok(values.max_by(|a, b| a.1.total_cmp(&b.1)))
    }

    /// What limits an edit to the voxels that show in this view. A slice hides none.
    pub fn visible_part(&self, canvas: &Canvas) -> Vec<Region> {
        if self.view.plane().is_some() { Vec::new() } else { shown_part(canvas) }
    }
}
