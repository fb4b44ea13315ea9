//! The tools that cut, select, label, measure and export, on three blocks of known voxels.

mod cuts;
mod exports;
mod label_work;
mod labels;
mod locks;
mod measurements;
mod meshes;
mod recipes;
mod seeds;
mod shapes;
mod turned;

use std::path::PathBuf;

use voxcarve_edit::{Backend, Layer, Region};
use voxcarve_volume::{Volume, VoxelBox};

use super::driver::{AXIAL, Driver, options};
use super::scenes;
use crate::support::Scratch;

const BIG: VoxelBox = VoxelBox { min: [8, 10, 10], end: [28, 30, 30] };
/// Empty, within the big block.
const CAVITY: VoxelBox = VoxelBox { min: [16, 18, 18], end: [20, 22, 22] };
const SMALL: VoxelBox = VoxelBox { min: [36, 16, 16], end: [42, 24, 24] };
const SPECK: [usize; 3] = [32, 5, 20];

/// Points of the axial slice that shows first.
const IN_BIG: [f64; 3] = [11.0, 14.0, 20.0];
const IN_SMALL: [f64; 3] = [39.0, 20.0, 20.0];
const IN_AIR: [f64; 3] = [33.0, 35.0, 20.0];

fn in_big(at: [usize; 3]) -> bool {
    BIG.contains(at) && !CAVITY.contains(at)
}

fn block_value(at: [usize; 3]) -> f64 {
    match at {
        _ if in_big(at) || at == SPECK => 200.0,
        _ if SMALL.contains(at) => 150.0,
        _ => 0.0,
    }
}

/// The big block and the speck are label 3, and the small block is label 7.
fn block_label(at: [usize; 3]) -> f64 {
    match block_value(at) {
        200.0 => 3.0,
        150.0 => 7.0,
        _ => 0.0,
    }
}

fn blocks() -> Volume {
    scenes::volume(block_value)
}

fn write_labels(scratch: &Scratch) -> PathBuf {
    scenes::write(scratch, "seg.nii", &scenes::volume(block_label))
}

fn open_with_labels(scratch: &Scratch, labels: PathBuf) -> Driver {
    let mut options = options(scratch, scenes::write(scratch, "scan.nii", &blocks()));
    options.open.labels = Some(labels);
    let mut driver = Driver::launch(options);
    driver.show_solids();
    driver
}

fn labelled(scratch: &Scratch) -> Driver {
    open_with_labels(scratch, write_labels(scratch))
}

/// The blocks in the axial view alone, with edits that run in the background.
fn one_slice_on_cpu(scratch: &Scratch) -> Driver {
    let mut options = options(scratch, scenes::write(scratch, "scan.nii", &blocks()));
    options.backend = Backend::Cpu;
    let mut driver = Driver::launch(options);
    driver.scan().layout.maximised = Some(AXIAL);
    driver
}

/// A region that takes far longer to compute than a test waits.
fn slow_region() -> Region {
    let grown = |step| Region::Grow {
        of: Box::new(Region::at_least(100.0)),
        mm: 20.0 + f64::from(step) / 1000.0,
    };
    Region::Or((0..4000).map(grown).collect())
}

/// Checks every voxel of a layer as it shows, previews included.
#[track_caller]
fn expect(driver: &mut Driver, layer: Layer, expected: impl Fn([usize; 3]) -> f64) {
    let editor = driver.document().raw_editor().unwrap();
    let bounds = editor.grid().bounds();
    let shown = editor.read_box(layer, &bounds).unwrap();
    let shown = |at| f64::from(shown.bits(bounds.offset_of(at)));
    let wrong: Vec<_> = bounds.voxels().filter(|&at| shown(at) != expected(at)).collect();
    if let Some(&at) = wrong.first() {
        let count = wrong.len();
        let notices = driver.notices();
        panic!(
            "{count} voxels are wrong; {at:?} is {}, not {}. {notices}",
            shown(at),
            expected(at)
        );
    }
}

/// Checks that just these voxels of the blocks are cleared.
#[track_caller]
fn expect_cleared(driver: &mut Driver, cleared: impl Fn([usize; 3]) -> bool) {
    expect(driver, Layer::Scan, |at| if cleared(at) { 0.0 } else { block_value(at) });
}

/// Checks that just these voxels of the blocks' labels have become `label`.
#[track_caller]
fn expect_painted(driver: &mut Driver, label: f64, painted: impl Fn([usize; 3]) -> bool) {
    expect(driver, Layer::Labels, |at| if painted(at) { label } else { block_label(at) });
}

fn distance(at: [usize; 3], to: [f64; 3]) -> f64 {
    (0..3).map(|axis| (at[axis] as f64 - to[axis]).powi(2)).sum::<f64>().sqrt()
}
