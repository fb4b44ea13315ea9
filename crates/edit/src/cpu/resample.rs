//! A file's voxels on another grid. The twin of kernels/resample.cu.

use std::array::from_fn;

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
    let source: &[Unaligned<[N; CHANNELS]>] = cast_slice(source);
    let background: Unaligned<[N; CHANNELS]> = cast_slice(background)[0];
    let [nx, ny, _] = map.source_dims();
    map.fill_rows(cast_slice_mut(target), background, |row, inside| {
        for (voxel, position) in inside.iter_mut().zip(row.positions()) {
            let x = map.neighbours(position, 0);
            let y = map.neighbours(position, 1);
            let z = map.neighbours(position, 2);
            *voxel = Unaligned(from_fn(|channel| {
                let value = |offset: usize| {
                    let numbers = source[offset].0;
                    numbers[channel].widened()
                };
                let along_x = |row: usize| {
                    N::mix(value(row * nx + x.below), value(row * nx + x.above), x.fraction)
                };
                let along_y = |plane: usize| {
                    N::mix(along_x(plane * ny + y.below), along_x(plane * ny + y.above), y.fraction)
                };
                N::narrowed(N::mix(along_y(z.below), along_y(z.above), z.fraction))
            }));
        }
    });
}
