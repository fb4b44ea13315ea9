//! Maps between a scan and a label file whose voxel centres fall on the scan's. The file's axes may
//! have another order or direction, and its box may be smaller or larger.

use std::array::from_fn;

use nalgebra::{Matrix4, Vector4};
use rayon::prelude::*;
use voxcarve_volume::{Grid, OutOfMemory, VoxelBox, try_zeros};

use crate::placement::TOLERANCE_VOXELS;

/// A file that starts this many voxels from its scan cannot overlap it.
const FARTHEST_VOXELS: f64 = 1e6;

/// Where each voxel of a scan lies in its label file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Lattice {
    scan_dims: [usize; 3],
    file_dims: [usize; 3],
    /// How each of the scan's axes runs through the file.
    axes: [AxisMap; 3],
}

/// Index `i` along an axis of the scan is index `first + i * step` along an axis of the file.
#[derive(Clone, Copy, Debug, PartialEq)]
struct AxisMap {
    file_axis: usize,
    first: isize,
    /// 1 or -1.
    step: isize,
}

impl AxisMap {
    fn file_index(self, scan_index: usize) -> isize {
        self.first + scan_index as isize * self.step
    }
}

/// How the two boxes overlap, from the weakest sign of a true match to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Overlap {
    None,
    Partial,
    /// One box holds the other.
    Nested,
    SameBox,
    /// The same box in the same order.
    VoxelForVoxel,
}

impl Lattice {
    pub fn voxel_for_voxel(dims: [usize; 3]) -> Self {
        let axes = from_fn(|file_axis| AxisMap { file_axis, first: 0, step: 1 });
        Self { scan_dims: dims, file_dims: dims, axes }
    }

    /// `None` unless the voxel centres of the two grids fall on each other.
    pub fn between(file: &Grid, scan: &Grid) -> Option<Self> {
        // Far from the origin, rounding could keep even a grid from matching itself.
        if file == scan {
            return Some(Self::voxel_for_voxel(scan.dims()));
        }
        let file_from_scan = file.voxel_from_world() * scan.world_from_voxel();
        let scan_dims = scan.dims();
        let file_dims = file.dims();
        let mut free_axes = vec![0, 1, 2];
        let mut axes = Self::voxel_for_voxel(scan_dims).axes;
        // No step is taken along an axis of one voxel, so it takes whichever axis is left.
        let mut scan_axes = [0, 1, 2];
        scan_axes.sort_by_key(|&axis| scan_dims[axis] == 1);
        for scan_axis in scan_axes {
            let along = file_from_scan.column(scan_axis).xyz();
            let is_single = scan_dims[scan_axis] == 1;
            let file_axis = if is_single { free_axes[0] } else { along.iamax() };
            free_axes.remove(free_axes.iter().position(|&axis| axis == file_axis)?);
            let first = file_from_scan[(file_axis, 3)].round();
            axes[scan_axis] = AxisMap {
                file_axis,
                first: (first.abs() < FARTHEST_VOXELS).then_some(first as isize)?,
                step: if is_single || along[file_axis] > 0.0 { 1 } else { -1 },
            };
        }
        let lattice = Self { scan_dims, file_dims, axes };
        lattice.agrees_with(&file_from_scan).then_some(lattice)
    }

    /// Compares the corners of the shared box, where a small error in the spacing has grown most.
    fn agrees_with(&self, file_from_scan: &Matrix4<f64>) -> bool {
        let shared = self.shared();
        let VoxelBox { min, end } =
            if shared.is_empty() { VoxelBox::whole(self.scan_dims) } else { shared };
        let corner_agrees = |corner: usize| {
            let voxel: [usize; 3] =
                from_fn(|axis| if corner >> axis & 1 == 0 { min[axis] } else { end[axis] - 1 });
            let [x, y, z] = voxel.map(|index| index as f64);
            let exact = file_from_scan * Vector4::new(x, y, z, 1.0);
            self.axes.iter().zip(voxel).all(|(map, index)| {
                (exact[map.file_axis] - map.file_index(index) as f64).abs() <= TOLERANCE_VOXELS
            })
        };
        // The shared box may be one voxel thick, and its corners then say nothing of the steps.
        let step_agrees = |axis: usize| {
            let map = self.axes[axis];
            let mut error = file_from_scan.column(axis).xyz();
            error[map.file_axis] -= map.step as f64;
            self.scan_dims[axis] == 1 || error.amax() <= TOLERANCE_VOXELS
        };
        (0..8).all(corner_agrees) && (0..3).all(step_agrees)
    }

    /// The scan's voxels that the file has too.
    fn shared(&self) -> VoxelBox {
        let mut shared = VoxelBox::whole(self.scan_dims);
        for (axis, map) in self.axes.iter().enumerate() {
            let length = self.file_dims[map.file_axis] as isize;
            let min = if map.step > 0 { -map.first } else { map.first - length + 1 };
            let within_scan = |index: isize| index.clamp(0, self.scan_dims[axis] as isize) as usize;
            shared.min[axis] = within_scan(min);
            shared.end[axis] = within_scan(min + length);
        }
        shared
    }

    pub fn overlap(&self) -> Overlap {
        let shared = self.shared().voxel_count();
        let is_all_of = |dims: [usize; 3]| shared == dims.iter().product();
        match (is_all_of(self.scan_dims), is_all_of(self.file_dims)) {
            _ if shared == 0 => Overlap::None,
            _ if *self == Self::voxel_for_voxel(self.scan_dims) => Overlap::VoxelForVoxel,
            (true, true) => Overlap::SameBox,
            (false, false) => Overlap::Partial,
            _ => Overlap::Nested,
        }
    }

    /// The offsets of each shared voxel in one slice of the scan: within that slice, and in the file.
    fn offsets_in_slice(&self, z: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let [file_width, file_height, _] = self.file_dims.map(|length| length as isize);
        let strides = [1, file_width, file_width * file_height];
        let [along_x, along_y, along_z] = self.axes;
        let part = move |map: AxisMap, index: usize| map.file_index(index) * strides[map.file_axis];
        let width = self.scan_dims[0];
        let VoxelBox { min, end } = self.shared();
        let rows = if (min[2]..end[2]).contains(&z) { min[1]..end[1] } else { 0..0 };
        rows.flat_map(move |y| {
            let row_start = part(along_y, y) + part(along_z, z);
            (min[0]..end[0]).map(move |x| (y * width + x, (row_start + part(along_x, x)) as usize))
        })
    }

    fn slice_voxels(&self) -> usize {
        self.scan_dims[0] * self.scan_dims[1]
    }

    /// The file's labels in the scan's order, and 0 where the file does not reach.
    pub fn read(&self, file: Vec<u16>) -> Result<Vec<u16>, OutOfMemory> {
        if self.overlap() == Overlap::VoxelForVoxel {
            return Ok(file);
        }
        self.read_copy(&file)
    }

    /// As [`Self::read`], for labels that the caller keeps.
    pub fn read_copy(&self, file: &[u16]) -> Result<Vec<u16>, OutOfMemory> {
        let mut scan = try_zeros(self.scan_dims.iter().product())?;
        scan.par_chunks_mut(self.slice_voxels()).enumerate().for_each(|(z, slice)| {
            self.offsets_in_slice(z)
                .for_each(|(in_slice, in_file)| slice[in_slice] = file[in_file]);
        });
        Ok(scan)
    }

    /// Writes labels that are in the scan's order over the file's, wherever the file reaches.
    pub fn write(&self, scan: &[u16], file: &mut [u16]) {
        for (z, slice) in scan.chunks(self.slice_voxels()).enumerate() {
            self.offsets_in_slice(z)
                .for_each(|(in_slice, in_file)| file[in_file] = slice[in_slice]);
        }
    }

    /// The smallest box, by its first voxel in the file and its size, that holds the file and every
    /// labelled voxel of the scan. `None` if the file's own box does.
    pub fn grown_box(&self, scan: &[u16]) -> Option<([isize; 3], [usize; 3])> {
        let whole = VoxelBox::whole(self.scan_dims);
        if self.shared() == whole {
            return None;
        }
        let labelled = VoxelBox::around(self.scan_dims, |voxel| scan[whole.offset_of(voxel)] != 0)?;
        let mut first = [0; 3];
        let mut size = self.file_dims;
        for (axis, map) in self.axes.iter().enumerate() {
            let [one, other] =
                [labelled.min[axis], labelled.end[axis] - 1].map(|index| map.file_index(index));
            let last = one.max(other).max(self.file_dims[map.file_axis] as isize - 1);
            first[map.file_axis] = one.min(other).min(0);
            size[map.file_axis] = (last - first[map.file_axis] + 1) as usize;
        }
        (size != self.file_dims).then_some((first, size))
    }

    /// Where a voxel of the file lies among the scan's, which may be outside the scan.
    pub fn scan_voxel(&self, file_voxel: [usize; 3]) -> [isize; 3] {
        self.axes.map(|map| (file_voxel[map.file_axis] as isize - map.first) * map.step)
    }

    /// The same file, with a scan that has become the box of `size` voxels from `first` on.
    pub fn with_scan_box(mut self, first: [isize; 3], size: [usize; 3]) -> Self {
        for (map, first) in self.axes.iter_mut().zip(first) {
            map.first += first * map.step;
        }
        Self { scan_dims: size, ..self }
    }

    /// The same scan, with a file that has become the box of `size` voxels from `first` on.
    pub fn reframed(mut self, first: [isize; 3], size: [usize; 3]) -> Self {
        for map in &mut self.axes {
            map.first -= first[map.file_axis];
        }
        Self { file_dims: size, ..self }
    }
}
