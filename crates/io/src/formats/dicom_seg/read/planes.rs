//! Where a SEG says that its frames lie, and where that is on a grid.

use std::array::from_fn;
use std::ops::Range;

use dicom_dictionary_std::tags;
use nalgebra::{Matrix3, Matrix4, Vector3};
use voxcarve_volume::Grid;

use super::super::flip_lps_and_ras;
use crate::error::Cause;
use crate::formats::dicom::{DataSet, PixelFormat};
use crate::layout::whole_from_box;

/// Positions are decimal text, often of two places.
pub(super) const TOLERANCE_VOXELS: f64 = 0.1;

/// A series counts as evenly spaced even if a slice is a fifth of a step off its grid. A SEG's
/// frames lie on the slices, so they may be off by as much.
const TOLERANCE_SLICES: f64 = 0.25;

/// No frame is this many voxels from a grid that it can share.
const FARTHEST_VOXELS: f64 = 1e6;

/// A file's frames, in RAS+ millimetres.
pub(super) struct Planes<'a> {
    pub file: &'a DataSet,
    pub count: usize,
    /// Columns and rows.
    pub size: [usize; 2],
}

impl<'a> Planes<'a> {
    pub fn of(file: &'a DataSet, format: &PixelFormat) -> Self {
        Self { file, count: format.frame_count, size: [format.columns, format.rows] }
    }

    /// The centre of each frame's first pixel.
    pub fn positions(&self) -> Result<Vec<Vector3<f64>>, Cause> {
        let position = |frame| {
            let group = self.file.functional_group(frame, tags::PLANE_POSITION_SEQUENCE);
            let stated = group.and_then(|group| group.array(tags::IMAGE_POSITION_PATIENT));
            let missing = || lacks(frame, "ImagePositionPatient");
            Ok(flip_lps_and_ras(stated.ok_or_else(missing)?.into()))
        };
        (0..self.count).map(position).collect()
    }

    /// The steps from one column to the next and from one row to the next.
    pub fn steps(&self) -> Result<[Vector3<f64>; 2], Cause> {
        let first = self.steps_of(0)?;
        for frame in 1..self.count {
            let steps = self.steps_of(frame)?;
            let drift = |axis: usize| (steps[axis] - first[axis]).norm() * self.size[axis] as f64;
            if (0..2).any(|axis| drift(axis) > TOLERANCE_VOXELS * first[axis].norm()) {
                let problem =
                    "its frames differ in orientation or pixel size, so they are not one volume";
                return Err(Cause::Unsupported(problem.to_owned()));
            }
        }
        Ok(first)
    }

    fn steps_of(&self, frame: usize) -> Result<[Vector3<f64>; 2], Cause> {
        let group = self.file.functional_group(frame, tags::PLANE_ORIENTATION_SEQUENCE);
        let cosines = group.and_then(|group| group.array::<6>(tags::IMAGE_ORIENTATION_PATIENT));
        let cosines = cosines.ok_or_else(|| lacks(frame, "ImageOrientationPatient"))?;
        let group = self.file.functional_group(frame, tags::PIXEL_MEASURES_SEQUENCE);
        let spacing = group.and_then(|group| group.array(tags::PIXEL_SPACING));
        let [between_rows, between_columns] =
            spacing.ok_or_else(|| lacks(frame, "PixelSpacing"))?;
        let direction = |cosines| flip_lps_and_ras(Vector3::from_row_slice(cosines).normalize());
        Ok([direction(&cosines[..3]) * between_columns, direction(&cosines[3..]) * between_rows])
    }
}

fn lacks(frame: usize, element: &str) -> Cause {
    let frame = frame + 1;
    Cause::Unsupported(format!(
        "frame {frame} has no valid {element}, so it can be placed only on the series that it \
         refers to"
    ))
}

/// The voxels that one frame covers, on a lattice whose first two axes are the frames'.
#[derive(Clone)]
pub(super) struct Footprint {
    /// The column and the row of its first pixel.
    pub corner: [isize; 2],
    /// One slice, unless the scan was resampled.
    pub slices: Range<isize>,
}

impl Footprint {
    /// `None` unless a first pixel at `voxel` lies on the lattice.
    pub fn at(voxel: Vector3<f64>) -> Option<Self> {
        let slice = index_within(voxel.z, TOLERANCE_SLICES)?;
        let corner = [whole_index(voxel.x)?, whole_index(voxel.y)?];
        Some(Self { corner, slices: slice..slice + 1 })
    }
}

pub(super) fn whole_index(index: f64) -> Option<isize> {
    index_within(index, TOLERANCE_VOXELS)
}

fn index_within(index: f64, tolerance: f64) -> Option<isize> {
    let is_whole = (index - index.round()).abs() <= tolerance;
    (is_whole && index.abs() < FARTHEST_VOXELS).then_some(index.round() as isize)
}

/// A grid that holds every frame.
pub(super) struct Placed {
    pub grid: Grid,
    /// By frame, and within the grid.
    pub footprints: Vec<Footprint>,
    pub notes: Vec<String>,
}

impl Placed {
    /// The least box of a lattice that holds the frames and `least` voxels from its origin.
    pub fn around(
        planes: &Planes,
        mut footprints: Vec<Footprint>,
        world_from_lattice: Matrix4<f64>,
        least: [usize; 3],
    ) -> Result<Self, Cause> {
        let [columns, rows] = planes.size.map(|length| length as isize);
        let mut min = [0; 3];
        let mut end = least.map(|length| length as isize);
        for Footprint { corner: [x, y], slices } in &footprints {
            let spans = [*x..x + columns, *y..y + rows, slices.clone()];
            min = from_fn(|axis| min[axis].min(spans[axis].start));
            end = from_fn(|axis| end[axis].max(spans[axis].end));
        }
        for Footprint { corner, slices } in &mut footprints {
            *corner = from_fn(|axis| corner[axis] - min[axis]);
            *slices = slices.start - min[2]..slices.end - min[2];
        }
        let dims = from_fn(|axis| (end[axis] - min[axis]) as usize);
        let grid = Grid::new(dims, world_from_lattice * whole_from_box(min));
        let grid = grid.map_err(|error| Cause::Affine { from: "frames", error })?;
        Ok(Self { grid, footprints, notes: Vec::new() })
    }
}

pub(super) fn affine(axes: [Vector3<f64>; 3], origin: Vector3<f64>) -> Matrix4<f64> {
    Matrix3::from_columns(&axes).to_homogeneous().append_translation(&origin)
}
