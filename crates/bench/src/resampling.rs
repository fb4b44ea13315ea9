//! Linear resampling to a grid of the same size. A call takes the voxels from the host and back.

use anyhow::{Result, ensure};
use voxcarve_edit::{Backend, Interpolation, Resampler, Resampling};
use voxcarve_io::Scan;
use voxcarve_volume::nalgebra::{Matrix4, Vector3};
use voxcarve_volume::{Grid, GridMap, Progress, Volume, try_zeros};

use super::report::{Report, Samples, repeats};
use super::scene::AIR;

pub fn measure(scan: &Volume, backend: Backend, report: &mut Report) -> Result<()> {
    let file = Scan::try_from_volume(scan)?;
    let source = file.stored_voxels();
    let mut expected = try_zeros(source.len())?;
    let mut target = try_zeros(source.len())?;
    let progress = &Progress::default();
    let mut resampler = Resampler::new(backend)?;
    let finer = Matrix4::new_scaling(0.8);
    let turned = Matrix4::from_euler_angles(0.2, 0.1, 0.3) * finer;
    for (name, change) in [("resample", finer), ("resample_oblique", turned)] {
        let resampling = Resampling {
            map: GridMap::new(scan.grid(), &about_middle(scan.grid(), &change)?)?,
            format: file.header().format(),
            interpolation: Interpolation::Linear,
            background: AIR,
        };
        Resampler::new(Backend::Cpu)?.run(&resampling, source, &mut expected, progress)?;
        resampler.run(&resampling, source, &mut target, progress)?;
        ensure!(target == expected, "resampling gave other voxels than on the CPU");
        let mut calls = Samples::default();
        let mut kernels = Samples::default();
        for _ in repeats(20) {
            resampler.take_kernel_ms()?;
            calls.time(|| Ok(resampler.run(&resampling, source, &mut target, progress)?))?;
            resampler.take_kernel_ms()?.into_iter().for_each(|ms| kernels.push(ms));
        }
        report.add(format!("{name}_call"), calls);
        report.add(format!("{name}_kernels"), kernels);
    }
    Ok(())
}

/// A grid after a change to its voxel coordinates that leaves its middle in place.
pub fn about_middle(grid: &Grid, change: &Matrix4<f64>) -> Result<Grid> {
    let middle: Vector3<f64> = grid.dims().map(|edge| (edge - 1) as f64 / 2.0).into();
    let old_from_new = change.prepend_translation(&-middle).append_translation(&middle);
    Ok(Grid::new(grid.dims(), grid.world_from_voxel() * old_from_new)?)
}
