//! A file's voxels on another grid. The twin of kernels/resample.cu.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use voxcarve_volume::{GridMap, Progress};

use crate::error::Result;
use crate::resample::number::{Number, with_number};
use crate::resample::{Interpolation, Resampling};

/// A voxel within a file's bytes, which need not be aligned.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Unaligned<T>(T);

pub fn resample(
    resampling: &Resampling,
    source: &[u8],
    target: &mut [u8],
    progress: &Progress,
) -> Result<()> {
    let background = resampling.background_voxel();
    let slabs = resampling.slabs(target);
    let count = slabs.len();
    for (index, (map, slab)) in slabs.enumerate() {
        progress.report(index, count)?;
        with_number!(resampling.format.voxel_type, N, CHANNELS => match resampling.interpolation {
            Interpolation::Nearest => {
                nearest::<[u8; CHANNELS * size_of::<N>()]>(&map, source, &background, slab);
            }
            Interpolation::Linear => linear::<N, CHANNELS>(&map, source, &background, slab),
        });
    }
    Ok(())
}

fn nearest<Voxel: Pod + Send + Sync>(
    map: &GridMap,
    source: &[u8],
    background: &[u8],
    target: &mut [u8],
) {
    map.pick::<Voxel>(cast_slice(source), cast_slice(background)[0], cast_slice_mut(target));
}

fn linear<N: Number, const CHANNELS: usize>(
    map: &GridMap,
    source: &[u8],
    background: &[u8],
    target: &mut [u8],
) where
    [N; CHANNELS]: Pod,
{
    let source: &[Unaligned<N>] = cast_slice(source);
    let background: Unaligned<[N; CHANNELS]> = cast_slice(background)[0];
    map.fill_rows(cast_slice_mut(target), background, |row, inside| {
        // A copy of its own stays in registers.
        let map = *map;
        let [nx, ny, _] = map.source_dims();
        for (voxel, position) in inside.iter_mut().zip(row.positions()) {
            let x = map.neighbours(position, 0);
            let y = map.neighbours(position, 1);
            let z = map.neighbours(position, 2);
            let rows = [
                (z.below * ny + y.below) * nx,
                (z.below * ny + y.above) * nx,
                (z.above * ny + y.below) * nx,
                (z.above * ny + y.above) * nx,
            ];
            let mut numbers = [N::zeroed(); CHANNELS];
            for (channel, number) in numbers.iter_mut().enumerate() {
                let value = |offset: usize| N::widened(source[offset * CHANNELS + channel].0);
                let along_x = |row| N::mix(value(row + x.below), value(row + x.above), x.fraction);
                let below = N::mix(along_x(rows[0]), along_x(rows[1]), y.fraction);
                let above = N::mix(along_x(rows[2]), along_x(rows[3]), y.fraction);
                *number = N::narrowed(N::mix(below, above, z.fraction));
            }
            *voxel = Unaligned(numbers);
        }
    });
}
