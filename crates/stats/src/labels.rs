//! The size and values of each label, measured on a scan as its file stores it.

use std::ops::Range;

use voxcarve_edit::{LabelStats, ScanInParts};
use voxcarve_io::{LabelRuns, Scan};
use voxcarve_volume::VolumeError;

/// What [`label_stats`](crate::label_stats) gives for a frame, with no copy of the frame or of the
/// labels. Panics past the last frame, as a slice does.
pub fn frame_label_stats(
    scan: &Scan,
    frame: usize,
    labels: &LabelRuns,
) -> Result<Vec<LabelStats>, VolumeError> {
    let needed = scan.grid().voxel_count();
    if labels.voxel_count() != needed {
        return Err(VolumeError::Count { needed, given: labels.voxel_count() });
    }
    let format = scan.header().format();
    let voxel_bytes = format.voxel_type.bytes();
    let stored = &scan.stored_voxels()[frame * needed * voxel_bytes..];
    let texels = |offsets: Range<usize>| {
        format.to_texels(&stored[offsets.start * voxel_bytes..offsets.end * voxel_bytes])
    };
    let exact = scan.exact_values(frame);
    let parts = ScanInParts {
        grid: *scan.grid(),
        encoding: scan.encoding(),
        scaling: scan.scaling(),
        exact: exact.as_ref(),
        texels: &texels,
        labels: &|offsets| labels.read(offsets),
    };
    Ok(parts.label_stats())
}

#[cfg(test)]
mod tests {
    use voxcarve_volume::{ByteOrder, Grid, Scaling, VoxelFormat, VoxelType};

    use super::*;
    use crate::label_stats;

    #[test]
    fn a_stored_frame_measures_as_its_copy_does() {
        // Enough voxels to be measured in two parts, the second of which starts within a run.
        let grid = Grid::with_spacing([70, 60, 65], [1.0; 3]).unwrap();
        let count = grid.voxel_count();
        let codes = Vec::from_iter((0..count).map(|offset| (offset / 300 % 5) as u16));
        let runs = LabelRuns::of(&codes).unwrap();
        for voxel_type in [VoxelType::U8, VoxelType::I16, VoxelType::I32, VoxelType::F64] {
            let bytes = (0..2 * count * voxel_type.bytes()).map(|at| (at * at / 7 % 67) as u8);
            let format = VoxelFormat { voxel_type, byte_order: ByteOrder::Big };
            let scaling = Scaling { slope: -0.3, intercept: 5.0 };
            let scan =
                Scan::from_array(bytes.collect(), vec![70, 60, 65, 2], format, grid, scaling);
            let expected = label_stats(&scan.frame(1), &codes).unwrap();
            assert_eq!(expected.len(), 4);
            assert_eq!(frame_label_stats(&scan, 1, &runs).unwrap(), expected, "{voxel_type:?}");
            let too_few = LabelRuns::of(&[1]).unwrap();
            let refusal = VolumeError::Count { needed: count, given: 1 };
            assert_eq!(frame_label_stats(&scan, 1, &too_few), Err(refusal));
        }
    }
}
