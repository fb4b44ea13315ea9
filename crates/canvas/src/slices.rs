//! The three slice views and the crosshair that they all pass through.

use anyhow::{Result, ensure};
use voxcarve_gl::Gl;
use voxcarve_raycast::{Convention, CropBox, Scene, SliceAxes, SlicePlane, SliceStyle, SliceView};
use voxcarve_volume::nalgebra::{Point3, Vector3};
use voxcarve_volume::{Grid, VoxelBox, WorldAxis};

use crate::ViewId;
use crate::numbers::rounded;

const AXES: [WorldAxis; 3] = [WorldAxis::Sagittal, WorldAxis::Coronal, WorldAxis::Axial];

/// How far a slice can be zoomed out and in, against the zoom that fits the scan.
const ZOOM_LIMITS: [f64; 2] = [0.2, 200.0];

struct Slice {
    view: SliceView,
    plane: SlicePlane,
    size: [u32; 2],
}

pub struct Slices {
    slices: [Slice; 3],
    grid: Grid,
    axes: SliceAxes,
    convention: Convention,
    crosshair_mm: Point3<f64>,
}

impl Slices {
    pub fn new(gl: &Gl, grid: &Grid) -> Result<Self> {
        let axes = SliceAxes::Grid;
        let convention = Convention::Radiological;
        let size = [256; 2];
        let [sagittal, coronal, axial] = AXES.map(|axis| -> Result<Slice> {
            let plane = SlicePlane::fitted(grid, axis, axes, convention, size);
            Ok(Slice { view: SliceView::new(gl)?, plane, size })
        });
        let slices = [sagittal?, coronal?, axial?];
        let crosshair_mm = grid.centre_mm();
        let mut slices = Self { slices, grid: *grid, axes, convention, crosshair_mm };
        slices.set_crosshair(crosshair_mm);
        Ok(slices)
    }

    pub(crate) fn grid(&self) -> &Grid {
        &self.grid
    }

    pub fn plane(&self, axis: WorldAxis) -> &SlicePlane {
        &self.slices[axis as usize].plane
    }

    pub(crate) fn view(&self, axis: WorldAxis) -> &SliceView {
        &self.slices[axis as usize].view
    }

    /// Returns how many pixels were computed.
    pub(crate) fn draw(
        &mut self,
        axis: WorldAxis,
        scene: &mut Scene,
        style: &SliceStyle,
    ) -> Result<u64> {
        let Slice { view, plane, size } = &mut self.slices[axis as usize];
        Ok(view.draw(scene, plane, style, *size)?.cast_pixels)
    }

    pub(crate) fn fitted(&self, axis: WorldAxis, size: [u32; 2]) -> SlicePlane {
        SlicePlane::fitted(&self.grid, axis, self.axes, self.convention, size)
    }

    /// The plane that shows as much of the scan at another size.
    pub(crate) fn plane_at_size(&self, axis: WorldAxis, size: [u32; 2]) -> SlicePlane {
        let slice = &self.slices[axis as usize];
        let mut plane = slice.plane;
        plane.mm_per_pixel *=
            self.fitted(axis, size).mm_per_pixel / self.fitted(axis, slice.size).mm_per_pixel;
        plane
    }

    pub(crate) fn resize(&mut self, axis: WorldAxis, size: [u32; 2]) {
        let plane = self.plane_at_size(axis, size);
        let slice = &mut self.slices[axis as usize];
        slice.plane = plane;
        slice.size = size;
    }

    /// Shows the whole slice again.
    pub fn fit(&mut self, axis: WorldAxis) {
        let mut plane = self.fitted(axis, self.slices[axis as usize].size);
        plane.move_to(self.crosshair_mm);
        self.slices[axis as usize].plane = plane;
    }

    pub fn orient(&mut self, axes: SliceAxes, convention: Convention) {
        if (axes, convention) != (self.axes, self.convention) {
            self.axes = axes;
            self.convention = convention;
            AXES.into_iter().for_each(|axis| self.fit(axis));
            self.set_crosshair(self.crosshair_mm);
        }
    }

    pub fn pan(&mut self, axis: WorldAxis, pixels: [f64; 2]) {
        self.slices[axis as usize].plane.pan(pixels);
    }

    pub fn zoom(&mut self, axis: WorldAxis, factor: f64, about_pixel: [f64; 2]) {
        let fitted = self.fitted(axis, self.slices[axis as usize].size).mm_per_pixel;
        let Slice { plane, size, .. } = &mut self.slices[axis as usize];
        let now = fitted / plane.mm_per_pixel;
        plane.zoom((now * factor).clamp(ZOOM_LIMITS[0], ZOOM_LIMITS[1]) / now, about_pixel, *size);
    }

    pub fn crosshair_mm(&self) -> Point3<f64> {
        self.crosshair_mm
    }

    /// Moves every slice to a point, kept within the scan. Where slices follow the grid it goes to
    /// a voxel's centre, so that they show voxels and not blends of two.
    pub fn set_crosshair(&mut self, world_mm: Point3<f64>) {
        self.crosshair_mm = if self.axes == SliceAxes::Grid || !self.is_oblique() {
            let voxel = self.grid.voxel_from_world().transform_point(&world_mm);
            let last = self.grid.dims().map(|edge| (edge - 1) as f64);
            self.grid.world_mm(std::array::from_fn(|i| voxel[i].round().clamp(0.0, last[i])))
        } else {
            let CropBox { min_mm, max_mm, .. } = CropBox::around(&self.grid);
            world_mm.sup(&min_mm.into()).inf(&max_mm.into())
        };
        for slice in &mut self.slices {
            slice.plane.move_to(self.crosshair_mm);
        }
    }

    /// Whether the scan's axes differ from the world's.
    pub fn is_oblique(&self) -> bool {
        self.grid.axes_mm().column_iter().any(|step| step.lp_norm(1) > step.amax() * (1.0 + 1e-4))
    }

    /// One slice's step toward the right, the front or the top.
    pub(crate) fn step_mm(&self, axis: WorldAxis) -> Vector3<f64> {
        let plane = self.plane(axis);
        plane.normal() * plane.normal()[axis as usize].signum() * plane.spacing_mm(&self.grid)
    }

    pub fn step(&mut self, axis: WorldAxis, slices: i32) {
        self.set_crosshair(self.crosshair_mm + self.step_mm(axis) * f64::from(slices));
    }

    /// Where the first and the last slice lie on a world axis, in line with the crosshair.
    pub fn span_mm(&self, axis: WorldAxis) -> [f64; 2] {
        let (shown, count) = self.position(axis);
        let step_mm = self.step_mm(axis)[axis as usize];
        let shown_mm = self.crosshair_mm[axis as usize];
        [0, count - 1].map(|slice| shown_mm + step_mm * f64::from(slice - shown))
    }

    /// The slice that lies nearest a position on a world axis, counted as in [`Self::position`].
    pub fn slice_at(&self, axis: WorldAxis, mm: f64) -> Result<i32> {
        let [first_mm, last_mm] = self.span_mm(axis);
        let step_mm = self.step_mm(axis)[axis as usize];
        let slice = ((mm - first_mm) / step_mm).round();
        let name = ViewId::Slice(axis).name().to_lowercase();
        let [first, last] = [first_mm, last_mm].map(|end| rounded(end, step_mm * 30.0));
        ensure!(
            (0.0..f64::from(self.position(axis).1)).contains(&slice),
            "there is no {name} slice at {mm} mm; they lie from {first} to {last} mm"
        );
        Ok(slice as i32)
    }

    /// Which slice shows, counted from 0 in the direction of [`Self::step`], and how many there are.
    pub fn position(&self, axis: WorldAxis) -> (i32, i32) {
        let step = self.step_mm(axis);
        let steps = |point: Point3<f64>| point.coords.dot(&step) / step.norm_squared();
        let corners = self.grid.corners_mm(&VoxelBox::whole(self.grid.dims())).map(steps);
        let first = corners.into_iter().fold(f64::INFINITY, f64::min);
        let last = corners.into_iter().fold(f64::NEG_INFINITY, f64::max);
        let count = ((last - first).round() as i32).max(1);
        (((steps(self.crosshair_mm) - first) as i32).clamp(0, count - 1), count)
    }
}
