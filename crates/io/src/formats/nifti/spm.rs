//! `NAME.mat`, the MATLAB file in which SPM keeps the affine that an Analyze header has no room for.
//!
//! SPM99 and nibabel write MATLAB's level 4 format, and later SPMs level 5.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use matfile::NumericData;
use nalgebra::{Matrix4, Vector3};
use voxcarve_volume::{ByteOrder, VoxelFormat, VoxelType};

use super::other_half;
use crate::disk::atomic::stage;
use crate::disk::gzip::{Compression, PieceWriter};
use crate::disk::stream::Stream;
use crate::error::Cause;

/// Room for a matrix for each frame of a long series.
const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub(super) enum MatFile {
    Absent,
    /// A file of this name is there, but holds something else, such as a matrix of FSL's.
    Unusable(String),
    Matrix {
        affine: Box<Matrix4<f64>>,
        bytes: Arc<[u8]>,
    },
}

impl MatFile {
    pub fn beside(header: &Path) -> Self {
        let path = other_half(header, "mat");
        if !path.exists() {
            return Self::Absent;
        }
        Self::read(&path).unwrap_or_else(|| {
            Self::Unusable(path.file_name().unwrap_or_default().display().to_string())
        })
    }

    fn read(path: &Path) -> Option<Self> {
        let mut bytes = Vec::new();
        let is_too_long = Stream::open(path).ok()?.fill(&mut bytes, MAX_BYTES).ok()?;
        let variable = |name| level_4_matrix(&bytes, name).or_else(|| level_5_matrix(&bytes, name));
        // `M` is older, and leaves out that Analyze's first axis runs to the left.
        let flipped =
            |matrix: Matrix4<f64>| matrix.append_nonuniform_scaling(&Vector3::new(-1.0, 1.0, 1.0));
        let counted_from_one = variable("mat").or_else(|| variable("M").map(flipped))?;
        let mut affine = counted_from_one.prepend_translation(&Vector3::repeat(1.0));
        // MATLAB's arithmetic leaves traces in the last row.
        affine.set_row(3, &Matrix4::identity().row(3));
        (!is_too_long).then(|| Self::Matrix { affine: Box::new(affine), bytes: bytes.into() })
    }

    pub fn affine(&self) -> Option<Matrix4<f64>> {
        match self {
            Self::Matrix { affine, .. } => Some(**affine),
            Self::Absent | Self::Unusable(_) => None,
        }
    }

    /// Makes the file beside an Analyze header that is about to be written say what this one does.
    pub fn save_beside(&self, header: &Path) -> Result<(), Cause> {
        let path = other_half(header, "mat");
        match (self, Self::beside(header)) {
            (Self::Matrix { bytes, .. }, Self::Matrix { bytes: old, .. }) if *bytes == old => {
                Ok(())
            }
            (Self::Matrix { .. }, Self::Unusable(_)) => Err(Cause::MatFileInTheWay(path)),
            // Only the matrix of the scan that is being replaced goes with it.
            (_, Self::Matrix { .. }) if !header.exists() => Err(Cause::MatFileInTheWay(path)),
            (Self::Matrix { bytes, .. }, _) => {
                let mut out = PieceWriter::new(stage(&path)?, Compression::named_by(&path))?;
                out.write_bytes(bytes)?;
                let (staged, _) = out.finish()?;
                Ok(staged.commit()?)
            }
            (_, Self::Matrix { .. }) => Ok(fs::remove_file(path)?),
            _ => Ok(()),
        }
    }
}

/// The first 4 x 4 matrix of a variable, whose numbers go column by column.
fn first_matrix(rows: usize, numbers: &[f64]) -> Option<Matrix4<f64>> {
    numbers.get(..16).filter(|_| rows == 4).map(Matrix4::from_column_slice)
}

fn level_5_matrix(bytes: &[u8], name: &str) -> Option<Matrix4<f64>> {
    let file = matfile::MatFile::parse(bytes).ok()?;
    let variable = file.find_by_name(name)?;
    let numbers = match variable.data() {
        NumericData::Double { real, .. } => real.clone(),
        NumericData::Single { real, .. } => real.iter().copied().map(f64::from).collect(),
        _ => return None,
    };
    first_matrix(*variable.size().first()?, &numbers)
}

/// Each variable is five 32-bit integers, its name and its numbers. The first integer's decimal
/// digits tell the byte order and the type.
fn level_4_matrix(mut rest: &[u8], name: &str) -> Option<Matrix4<f64>> {
    use VoxelType::{F32, F64, I16, I32, U8, U16};
    loop {
        let integers: &[[u8; 4]; 5] = rest.split_off(..20)?.as_chunks().0.first_chunk()?;
        let (byte_order, integers) = match integers.map(u32::from_le_bytes) {
            little @ [..1000, ..] => (ByteOrder::Little, little),
            _ => (ByteOrder::Big, integers.map(u32::from_be_bytes)),
        };
        let [digits, rows, columns, is_complex, name_bytes] = integers.map(|n| n as usize);
        let voxel_type = *[F64, F32, I32, I16, U16, U8].get(digits / 10 % 10)?;
        let parts = if is_complex == 0 { 1 } else { 2 };
        let own_name = rest.split_off(..name_bytes)?;
        let length = rows.checked_mul(columns)?.checked_mul(parts * voxel_type.bytes())?;
        let data = rest.split_off(..length)?;
        if own_name.strip_suffix(&[0])? == name.as_bytes() {
            let mut numbers = Vec::new();
            VoxelFormat { voxel_type, byte_order }.for_each_number(data, |n| numbers.push(n));
            return first_matrix(rows, &numbers);
        }
    }
}
