use voxcarve_volume::Grid;

use crate::InvalidEdit;

const MAX_REACH_VOXELS: f64 = 1024.0;

/// For each axis, the weights of a voxel and of its neighbours at each distance, out to 4 sigma.
pub fn gaussian_weights(sigma_mm: f64, grid: &Grid) -> Result<[Vec<f32>; 3], InvalidEdit> {
    let along = |axis: usize| {
        let sigma = (sigma_mm / grid.spacing_mm()[axis]).max(f64::MIN_POSITIVE);
        // A single slice is its own neighbour at every distance.
        let reach = if grid.dims()[axis] == 1 { 0.0 } else { (4.0 * sigma + 0.5).floor() };
        if reach > MAX_REACH_VOXELS {
            return Err(InvalidEdit(format!(
                "sigma_mm {sigma_mm} reaches {reach} voxels in this scan, and the limit is {MAX_REACH_VOXELS}"
            )));
        }
        let heights =
            (0..=reach as u32).map(|step| (-0.5 * (f64::from(step) / sigma).powi(2)).exp());
        let total = 2.0 * heights.clone().sum::<f64>() - 1.0;
        Ok(heights.map(|height| (height / total) as f32).collect())
    };
    Ok([along(0)?, along(1)?, along(2)?])
}
