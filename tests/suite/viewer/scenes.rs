//! Small scans whose every voxel is known. Voxels are 1 mm, so an index is also a world position.

use std::path::{Path, PathBuf};

use voxcarve_io::Scan;
use voxcarve_volume::{Encoding, Grid, Progress, Volume};

use crate::support::Scratch;

pub const DIMS: [usize; 3] = [48, 40, 40];
pub const PLATE: f64 = 200.0;
/// The planes of y that each plate fills. The anterior view looks from high y.
pub const NEAR: std::ops::Range<usize> = 30..34;
pub const FAR: std::ops::Range<usize> = 4..8;
/// What lies between the plates: too faint to see, but a brush that passed through would clear it.
pub const HAZE: f64 = 3.0;

pub fn volume(value: impl Fn([usize; 3]) -> f64 + Sync) -> Volume {
    Volume::from_fn(Grid::with_spacing(DIMS, [1.0; 3]).unwrap(), Encoding::U8, value)
}

/// Two parallel plates, of which the near one covers only x below 24.
pub fn plates() -> Volume {
    volume(|[x, y, z]| match y {
        _ if !(2..46).contains(&x) || !(2..38).contains(&z) => 0.0,
        _ if FAR.contains(&y) || NEAR.contains(&y) && x < 24 => PLATE,
        _ if (FAR.end..NEAR.start).contains(&y) && (12..28).contains(&z) => HAZE,
        _ => 0.0,
    })
}

pub fn write(scratch: &Scratch, name: &str, volume: &Volume) -> PathBuf {
    let path = scratch.path(name);
    Scan::from_volume(volume).save(&path, &[], &Progress::default()).unwrap();
    path
}

pub fn read(path: &Path) -> Volume {
    Scan::open(path, &Progress::default()).unwrap().frame(0)
}

/// The voxels whose values differ.
pub fn differences(before: &Volume, after: &Volume) -> Vec<[usize; 3]> {
    before.grid().bounds().voxels().filter(|&at| before.value(at) != after.value(at)).collect()
}
