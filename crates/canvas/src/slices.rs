//! The three slice views and the crosshair that they all pass through.

mod orientation;
mod snapping;
mod state;

use anyhow::{Result, ensure};
use voxcarve_gl::Gl;
use voxcarve_raycast::{Convention, Scene, SliceAxes, SlicePlane, SliceStyle, SliceView};
use voxcarve_volume::nalgebra::{Point3, UnitQuaternion, Vector3};
use voxcarve_volume::{Grid, WorldAxis};

use self::orientation::Orientation;
use self::state::Framing;
pub use self::state::SlicesState;
use crate::ViewId;
use crate::lengths::extent_along;
use crate::numbers::rounded;

/// The three slices, in the order of the world's axes.
pub const SLICE_AXES: [WorldAxis; 3] = [WorldAxis::Sagittal, WorldAxis::Coronal, WorldAxis::Axial];

/// How far a slice can be zoomed out and in, relative to the zoom that fits the scan.
const ZOOM_LIMITS: [f64; 2] = [0.2, 200.0];

struct Slice {
    view: SliceView,
    framing: Framing,
    size: [u32; 2],
    /// It follows from the framing, the size, the orientation and the crosshair.
    plane: SlicePlane,
}

pub struct Slices {
    slices: [Slice; 3],
    grid: Grid,
    orientation: Orientation,
    crosshair_mm: Point3<f64>,
}

impl Slices {
    pub fn new(gl: &Gl, grid: &Grid) -> Result<Self> {
        let orientation = Orientation::new(grid);
        let size = [256; 2];
        let [sagittal, coronal, axial] = SLICE_AXES.map(|axis| -> Result<Slice> {
            let plane = orientation.fitted(axis, size);
            Ok(Slice { view: SliceView::new(gl)?, framing: Framing::default(), size, plane })
        });
        let slices = [sagittal?, coronal?, axial?];
        let crosshair_mm = grid.centre_mm();
        let mut slices = Self { slices, grid: *grid, orientation, crosshair_mm };
        slices.set_crosshair(crosshair_mm);
        Ok(slices)
    }

    pub fn state(&self) -> SlicesState {
        let [sagittal, coronal, axial] = self.slices.each_ref().map(|slice| slice.framing);
        SlicesState {
            crosshair_mm: self.crosshair_mm.into(),
            axes: self.orientation.axes,
            turn: self.orientation.turned_frame().map(|frame| frame.coords.into()),
            sagittal,
            coronal,
            axial,
        }
    }

    /// Nothing changes if the state is invalid. If it comes from another scan, the crosshair is
    /// moved into this one.
    pub fn restore(&mut self, state: &SlicesState) -> Result<()> {
        state.validate()?;
        self.go_back_to(state);
        Ok(())
    }

    /// Restores a state that [`Self::state`] has given, and that needs no check.
    pub fn go_back_to(&mut self, state: &SlicesState) {
        self.orientation.axes = state.axes;
        self.orientation.set_turned_frame(state.turned_frame());
        let framings = [state.sagittal, state.coronal, state.axial];
        for (slice, framing) in self.slices.iter_mut().zip(framings) {
            slice.framing = framing;
        }
        self.set_crosshair(state.crosshair_mm.into());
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
        let Slice { view, plane, size, .. } = &mut self.slices[axis as usize];
        Ok(view.draw(scene, plane, style, *size)?.cast_pixels)
    }

    pub(crate) fn fitted(&self, axis: WorldAxis, size: [u32; 2]) -> SlicePlane {
        self.orientation.fitted(axis, size)
    }

    /// The plane that shows as much of the scan at another size.
    pub(crate) fn plane_at_size(&self, axis: WorldAxis, size: [u32; 2]) -> SlicePlane {
        let Framing { pan_mm, zoom } = self.slices[axis as usize].framing;
        let mut plane = self.fitted(axis, size);
        // The zoom is relative to the straight slice, or the picture would swell and shrink as it
        // turns.
        plane.mm_per_pixel = self.orientation.straight(axis, size).mm_per_pixel / zoom;
        plane.centre_mm += Vector3::from(pan_mm);
        plane.move_to(self.crosshair_mm);
        plane
    }

    fn place_plane(&mut self, axis: WorldAxis) {
        let plane = self.plane_at_size(axis, self.slices[axis as usize].size);
        self.slices[axis as usize].plane = plane;
    }

    /// Takes the centre and the scale of a plane that has the slice's directions.
    fn frame_like(&mut self, axis: WorldAxis, plane: SlicePlane) {
        let slice = &mut self.slices[axis as usize];
        let offset = plane.centre_mm - self.grid.centre_mm();
        slice.framing = Framing {
            pan_mm: (offset - plane.normal() * offset.dot(&plane.normal())).into(),
            zoom: self.orientation.straight(axis, slice.size).mm_per_pixel / plane.mm_per_pixel,
        };
        self.place_plane(axis);
    }

    pub(crate) fn resize(&mut self, axis: WorldAxis, size: [u32; 2]) {
        self.slices[axis as usize].size = size;
        self.place_plane(axis);
    }

    /// Shows the whole slice again.
    pub fn fit(&mut self, axis: WorldAxis) {
        self.frame_like(axis, self.fitted(axis, self.slices[axis as usize].size));
    }

    pub fn orient(&mut self, axes: SliceAxes, convention: Convention) {
        if (axes, convention) != (self.orientation.axes, self.orientation.convention) {
            self.orientation.axes = axes;
            self.orientation.convention = convention;
            self.set_crosshair(self.crosshair_mm);
        }
    }

    pub fn pan(&mut self, axis: WorldAxis, pixels: [f64; 2]) {
        let mut plane = *self.plane(axis);
        plane.pan(pixels);
        self.frame_like(axis, plane);
    }

    pub fn zoom(&mut self, axis: WorldAxis, factor: f64, about_pixel: [f64; 2]) {
        let Slice { mut plane, size, framing, .. } = self.slices[axis as usize];
        let wanted = (framing.zoom * factor).clamp(ZOOM_LIMITS[0], ZOOM_LIMITS[1]);
        plane.zoom(wanted / framing.zoom, about_pixel, size);
        self.frame_like(axis, plane);
    }

    pub fn crosshair_mm(&self) -> Point3<f64> {
        self.crosshair_mm
    }

    /// Moves every slice to a point, kept within the scan. Where slices follow the grid it goes to
    /// a voxel's centre, so that they show voxels and not blends of two.
    pub fn set_crosshair(&mut self, world_mm: Point3<f64>) {
        self.crosshair_mm = snapping::snapped_mm(world_mm, &self.grid, &self.orientation);
        SLICE_AXES.into_iter().for_each(|axis| self.place_plane(axis));
    }

    /// Sets the crosshair, and pans each slice that would not show it.
    pub fn jump_to(&mut self, world_mm: Point3<f64>) {
        self.set_crosshair(world_mm);
        for axis in SLICE_AXES {
            let Slice { mut plane, size, .. } = self.slices[axis as usize];
            let pixel = plane.pixel(self.crosshair_mm, size);
            if (0..2).any(|side| !(0.0..f64::from(size[side])).contains(&pixel[side])) {
                plane.centre_mm = self.crosshair_mm;
                self.frame_like(axis, plane);
            }
        }
    }

    /// Whether the scan's axes differ from the world's.
    pub fn is_oblique(&self) -> bool {
        self.orientation.is_oblique()
    }

    pub fn is_turned(&self) -> bool {
        self.orientation.turned_frame().is_some()
    }

    /// The angle between a slice and the straight one, if there is any.
    pub fn tilt_degrees(&self, axis: WorldAxis) -> Option<f64> {
        self.orientation.tilt_degrees(axis)
    }

    /// The turn from the straight slices, as angles about their three axes in turn.
    pub fn turn_degrees(&self) -> [f64; 3] {
        self.orientation.turn_degrees()
    }

    pub fn set_turn_degrees(&mut self, degrees: [f64; 3]) {
        self.turn_to(self.orientation.frame_of_degrees(degrees));
    }

    /// Turns the other two slices anticlockwise, as this one shows them. Its own picture stays.
    pub fn turn_within(&mut self, axis: WorldAxis, degrees: f64) {
        self.turn_to(self.orientation.frame_turned_within(axis, degrees));
    }

    /// Puts the crosshair halfway along a line, and turns the slices until one is square to the
    /// line and the other two hold it. Returns that one, which is the one that must turn least.
    pub fn square_to(&mut self, [from, to]: [Point3<f64>; 2]) -> Result<WorldAxis> {
        let length_mm = (to - from).norm();
        ensure!(length_mm > 1e-9, "the two points are in one place, so they give no direction");
        let (axis, frame) = self.orientation.frame_along((to - from) / length_mm);
        self.turn_to(frame);
        self.jump_to(from.lerp(&to, 0.5));
        Ok(axis)
    }

    /// Takes back every turn.
    pub fn straighten(&mut self) {
        self.set_turn_degrees([0.0; 3]);
    }

    /// The crosshair keeps its place in each picture.
    fn turn_to(&mut self, frame: UnitQuaternion<f64>) {
        self.orientation.set_turned_frame(Some(frame));
        for axis in SLICE_AXES {
            let Slice { plane: before, size, .. } = self.slices[axis as usize];
            let offset = before.centre_mm - self.crosshair_mm;
            let mut plane = self.plane_at_size(axis, size);
            plane.centre_mm = self.crosshair_mm
                + plane.right * offset.dot(&before.right)
                + plane.up * offset.dot(&before.up);
            self.frame_like(axis, plane);
        }
        self.set_crosshair(self.crosshair_mm);
    }

    /// One slice's step: toward the right, the front or the top, unless it is turned.
    pub(crate) fn step_mm(&self, axis: WorldAxis) -> Vector3<f64> {
        self.orientation.direction(axis) * self.plane(axis).spacing_mm(&self.grid)
    }

    pub fn step(&mut self, axis: WorldAxis, mut slices: i32) {
        if self.is_turned() {
            // Whole steps only, so that the way back meets the same slices.
            let (shown, count) = self.position(axis);
            slices = slices.clamp(-shown, count - 1 - shown);
        }
        self.set_crosshair(self.crosshair_mm + self.step_mm(axis) * f64::from(slices));
    }

    /// Where the slice through a point lies: on its world axis or, if it is turned, along its normal
    /// from the world's origin.
    pub fn place_mm(&self, axis: WorldAxis, point_mm: Point3<f64>) -> f64 {
        match self.tilt_degrees(axis) {
            Some(_) => point_mm.coords.dot(&self.orientation.direction(axis)),
            None => point_mm[axis as usize],
        }
    }

    /// The [places](Self::place_mm) of the first and the last slice, in line with the crosshair.
    pub fn span_mm(&self, axis: WorldAxis) -> [f64; 2] {
        let (shown, count) = self.position(axis);
        let point_mm = |slice| self.crosshair_mm + self.step_mm(axis) * f64::from(slice - shown);
        [0, count - 1].map(|slice| self.place_mm(axis, point_mm(slice)))
    }

    /// The slice that lies nearest a [place](Self::place_mm), counted as in [`Self::position`].
    pub fn slice_at(&self, axis: WorldAxis, mm: f64) -> Result<i32> {
        let [first_mm, last_mm] = self.span_mm(axis);
        let step_mm = self.place_mm(axis, self.step_mm(axis).into());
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
        let direction = self.orientation.direction(axis);
        let step_mm = self.plane(axis).spacing_mm(&self.grid);
        let [first, last] = extent_along(&self.grid, direction).map(|mm| mm / step_mm);
        let here = self.crosshair_mm.coords.dot(&direction) / step_mm;
        if self.is_turned() {
            // The margin keeps rounding from changing the count as the user steps, when the last
            // slice just touches the scan.
            let [before, after] = [here - first, last - here].map(|steps| (steps + 1e-6) as i32);
            return (before, before.saturating_add(after).saturating_add(1));
        }
        let count = ((last - first).round() as i32).max(1);
        (((here - first) as i32).clamp(0, count - 1), count)
    }
}
