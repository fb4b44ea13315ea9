//! Filters on volumes that span several of the kernels' tiles and slabs.

use sha2::{Digest, Sha256};
use voxcarve_edit::{Action, Edit, Region};
use voxcarve_volume::{Encoding, Scaling, Volume};

use super::rig::{Rig, Route, cubes, set, speckled};

const DIMS: [usize; 3] = [141, 37, 69];

/// Speckles, with NaN and infinities that are sparse at one end and crowded at the other.
fn floats_with_gaps() -> Volume {
    let speckles = speckled(cubes(DIMS));
    let bits = speckles.grid().bounds().voxels().enumerate().map(|(offset, [x, ..])| {
        let value = speckles.value_at(offset) as f32;
        let gap = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY][offset % 3];
        if value < 7.0 * x as f32 { gap } else { value / 7.0 }.to_bits()
    });
    Volume::new(*speckles.grid(), Encoding::F32, Scaling::IDENTITY, Vec::from_iter(bits).into())
        .unwrap()
}

/// The expected hashes are those of the simple algorithms: one Gaussian pass along each axis, and a
/// separate selection of each median.
fn ragged_filters_keep_their_hashes_across_tiles(route: Route) {
    let inner = Region::Box { min_mm: [37.0, 5.0, 3.0], max_mm: [139.0, 35.0, 67.0] };
    let mut hashes = Vec::new();
    for scan in [speckled(cubes(DIMS)), floats_with_gaps()] {
        let mut rig = Rig::new(route, &scan);
        let mut hash = Sha256::new();
        rig.begin().unwrap();
        // After this, the original values of some bricks are in the pool, and the rest in the
        // layer.
        rig.update(&set(Region::ball([64.0, 16.0, 60.0], 20.0), -5.0)).unwrap();
        let smooth = |sigma_mm| Action::Smooth { sigma_mm };
        for action in [smooth(0.7), smooth(2.0), smooth(4.0), smooth(4.5), Action::Median] {
            for region in [inner.clone(), Region::All] {
                rig.update(&Edit::new("Filter", region, action.clone())).unwrap();
                hash.update(rig.scan().as_bytes());
            }
        }
        hashes
            .push(String::from_iter(hash.finalize()[..6].iter().map(|byte| format!("{byte:02x}"))));
    }
    assert_eq!(hashes, ["9bc28c5854a2", "49da7c467f0a"]);
}

on_each_route!(ragged_filters_keep_their_hashes_across_tiles);
