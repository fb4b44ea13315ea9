//! The 284 bytes before the voxels.

use std::array::from_fn;

use nalgebra::{Matrix3, Matrix4, Vector3};
use voxcarve_volume::{ByteOrder, Grid, GridError, Scaling, VoxelFormat, VoxelType};

use crate::error::Cause;
use crate::layout::Layout;

pub(super) const HEADER_BYTES: usize = 284;

// The offsets of the fields.
const VERSION: usize = 0;
const LENGTHS: usize = 4;
const TYPE: usize = 20;
const DEGREES_OF_FREEDOM: usize = 24;
const GOOD_RAS_FLAG: usize = 28;
const SPACING: usize = 30;
const DIRECTIONS: usize = 42;
const CENTRE: usize = 78;
const PADDING: usize = 90;

const TYPES: [(i32, VoxelType); 5] = [
    (0, VoxelType::U8),
    (1, VoxelType::I32),
    (3, VoxelType::F32),
    (4, VoxelType::I16),
    (10, VoxelType::U16),
];

/// The axes that nibabel gives a file with no geometry, one after the other.
const DEFAULT_AXES: [f64; 9] = [-1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -1.0, 0.0];

#[derive(Clone, Debug)]
pub(super) struct FixedHeader([u8; HEADER_BYTES]);

impl FixedHeader {
    /// The header of a new file. `None` if the format lacks its voxel type.
    pub fn new(layout: &Layout) -> Option<Self> {
        let mut header = Self([0; HEADER_BYTES]);
        header.set_integer(VERSION, 1);
        header.set_grid(layout);
        header.with_type(layout)
    }

    /// Takes the first bytes of a file.
    pub fn parse(bytes: &[u8]) -> Result<Self, Cause> {
        // There is no magic. The version is 1, with the file's intent in the two bytes before it,
        // and no length or type needs its first byte.
        match bytes {
            [] => Err(Cause::Empty),
            [0, _, _, 1, ..] if bytes.get(TYPE).is_none_or(|&byte| byte == 0) => {
                bytes.try_into().map(Self).map_err(|_| Cause::TruncatedHeader)
            }
            _ => Err(Cause::UnknownFormat),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn padding(&self) -> &[u8] {
        &self.0[PADDING..]
    }

    pub fn clear_padding(&mut self) {
        self.0[PADDING..].fill(0);
    }

    pub fn degrees_of_freedom(&self) -> i32 {
        self.integer(DEGREES_OF_FREEDOM)
    }

    pub fn good_ras_flag(&self) -> i16 {
        i16::from_be_bytes([self.0[GOOD_RAS_FLAG], self.0[GOOD_RAS_FLAG + 1]])
    }

    pub fn layout(&self) -> Result<Layout, Cause> {
        let lengths: [i32; 4] = from_fn(|axis| self.integer(LENGTHS + 4 * axis));
        if let Some(axis) = lengths.iter().position(|&length| length < 1) {
            let problem = format!("dimension {} has length {}", axis + 1, lengths[axis]);
            return Err(Cause::Header(problem));
        }
        let code = self.integer(TYPE);
        let Some(&(_, voxel_type)) = TYPES.iter().find(|(own, _)| *own == code) else {
            return Err(Cause::VoxelType(format!("with the MGH code {code}")));
        };
        let [width, height, depth, frames] = lengths.map(|length| length as usize);
        let dims = [width, height, depth];
        let (axes, centre) = self.geometry().unwrap_or_else(default_geometry);
        let grid = Grid::new(dims, affine(axes, centre, dims)).map_err(|error| match error {
            GridError::Size(_) => Cause::Size(error),
            _ => Cause::Affine { from: "geometry", error },
        })?;
        let mut shape = dims.to_vec();
        shape.extend((frames > 1).then_some(frames));
        let format = VoxelFormat { voxel_type, byte_order: ByteOrder::Big };
        let layout = Layout::new(shape, format, grid);
        layout.check_frame_count()?;
        Ok(layout)
    }

    pub fn has_geometry(&self) -> bool {
        self.geometry().is_some()
    }

    /// The steps along the axes, and the position of the grid's middle.
    fn geometry(&self) -> Option<(Matrix3<f64>, Vector3<f64>)> {
        let spacing = Vector3::from(self.reals::<3>(SPACING));
        let directions = Matrix3::from_column_slice(&self.reals::<9>(DIRECTIONS));
        let axes = directions * Matrix3::from_diagonal(&spacing);
        // FreeSurfer takes a negative flag as unset, and nibabel as set.
        let is_set = match self.good_ras_flag() {
            0 => false,
            ..0 => axes.determinant().is_normal(),
            1.. => true,
        };
        is_set.then(|| (axes, self.reals::<3>(CENTRE).into()))
    }

    /// Sets the lengths and the position for a box of the same lattice.
    pub fn set_box(&mut self, layout: &Layout) {
        if !self.has_geometry() {
            return self.set_grid(layout);
        }
        self.set_lengths(layout);
        let middle = layout.grid.dims().map(|length| length as f64 / 2.0);
        self.set_reals(CENTRE, layout.grid.world_mm(middle).coords.as_slice());
    }

    pub fn set_grid(&mut self, layout: &Layout) {
        self.0[GOOD_RAS_FLAG..][..2].copy_from_slice(&1_i16.to_be_bytes());
        let spacing = layout.grid.spacing_mm();
        let axes = layout.grid.axes_mm();
        let directions = Matrix3::from_fn(|row, column| axes[(row, column)] / spacing[column]);
        self.set_reals(SPACING, &spacing);
        self.set_reals(DIRECTIONS, directions.as_slice());
        self.set_box(layout);
    }

    /// `None` if the format cannot hold the layout's voxels.
    pub fn with_type(mut self, layout: &Layout) -> Option<Self> {
        let VoxelFormat { voxel_type, byte_order } = layout.format;
        let (code, _) = TYPES.iter().find(|(_, own)| *own == voxel_type)?;
        let is_in_order = byte_order == ByteOrder::Big || voxel_type.bytes() == 1;
        self.set_integer(TYPE, *code);
        (is_in_order && layout.scaling == Scaling::IDENTITY).then_some(self)
    }

    /// A header with this one's geometry and nothing else of it.
    pub fn for_labels(&self, layout: &Layout) -> Option<Self> {
        let mut labels = Self::new(layout)?;
        labels.0[GOOD_RAS_FLAG..PADDING].copy_from_slice(&self.0[GOOD_RAS_FLAG..PADDING]);
        Some(labels)
    }

    fn set_lengths(&mut self, layout: &Layout) {
        let lengths = layout.grid.dims().into_iter().chain([layout.frame_count()]);
        for (axis, length) in lengths.enumerate() {
            self.set_integer(LENGTHS + 4 * axis, length as i32);
        }
    }

    fn word(&self, offset: usize) -> [u8; 4] {
        from_fn(|byte| self.0[offset + byte])
    }

    fn integer(&self, offset: usize) -> i32 {
        i32::from_be_bytes(self.word(offset))
    }

    fn reals<const N: usize>(&self, offset: usize) -> [f64; N] {
        from_fn(|index| f32::from_be_bytes(self.word(offset + 4 * index)).into())
    }

    fn set_integer(&mut self, offset: usize, value: i32) {
        self.0[offset..][..4].copy_from_slice(&value.to_be_bytes());
    }

    fn set_reals(&mut self, offset: usize, values: &[f64]) {
        for (word, &value) in self.0[offset..].chunks_mut(4).zip(values) {
            word.copy_from_slice(&(value as f32).to_be_bytes());
        }
    }
}

fn default_geometry() -> (Matrix3<f64>, Vector3<f64>) {
    (Matrix3::from_column_slice(&DEFAULT_AXES), Vector3::zeros())
}

/// The middle is at half of each length, which is half a voxel from the true one.
fn affine(axes: Matrix3<f64>, centre: Vector3<f64>, dims: [usize; 3]) -> Matrix4<f64> {
    let middle = Vector3::from(dims.map(|length| length as f64 / 2.0));
    axes.to_homogeneous().append_translation(&(centre - axes * middle))
}
