//! The list of labels and each label's menu, on boxes of known voxels.

mod compare;
mod list;
mod menu;
mod numbers;

use voxcarve_document::label_values;
use voxcarve_edit::{Backend, Layer};
use voxcarve_volume::{Volume, VoxelBox};

use super::driver::{AXIAL, Driver, options};
use super::scenes;
use crate::support::Scratch;

const LIVER: VoxelBox = VoxelBox { min: [4, 10, 10], end: [24, 30, 30] };
/// Within the liver.
const LESION: VoxelBox = VoxelBox { min: [12, 18, 18], end: [16, 22, 22] };
/// It touches the liver.
const KIDNEY: VoxelBox = VoxelBox { min: [24, 15, 15], end: [34, 25, 25] };
/// Two more pieces of the kidney's label.
const PIECE: VoxelBox = VoxelBox { min: [40, 30, 30], end: [42, 32, 32] };
const SPECK: [usize; 3] = [40, 5, 5];

const NAMES: &str = "1 200 0 0 1 1 1 \"liver\"\n2 0 200 0 1 1 1 \"kidney_right\"\n\
                     3 0 0 200 1 1 1 \"kidney_left\"\n9 9 9 9 1 1 1 \"lesion\"\n";

/// Label 2 is named, and has no voxel.
fn organ(at: [usize; 3]) -> u16 {
    match at {
        _ if LESION.contains(at) => 9,
        _ if LIVER.contains(at) => 1,
        _ if KIDNEY.contains(at) || PIECE.contains(at) || at == SPECK => 3,
        _ => 0,
    }
}

fn labels_of(label: impl Fn([usize; 3]) -> u16 + Sync) -> Volume {
    scenes::volume(|at| label(at).into())
}

/// The scan's values are the voxels' z.
fn open_organs(scratch: &Scratch, backend: Backend) -> Driver {
    let scan = scenes::write(scratch, "scan.nii", &scenes::volume(|[_, _, z]| z as f64));
    let mut options = options(scratch, scan);
    scratch.write("seg.names.txt", NAMES);
    options.open.labels = Some(scenes::write(scratch, "seg.nii", &labels_of(organ)));
    options.backend = backend;
    let mut driver = Driver::launch(options);
    driver.scan().layout.maximised = Some(AXIAL);
    driver.settle();
    driver
}

fn layer(driver: &mut Driver) -> Vec<u16> {
    label_values(&driver.voxels(Layer::Labels)).to_vec()
}

#[track_caller]
fn expect(driver: &mut Driver, label: impl Fn([usize; 3]) -> u16) {
    let expected = VoxelBox::whole(scenes::DIMS).voxels().map(|at| (at, label(at)));
    let wrong = expected.zip(layer(driver)).find(|&((_, label), found)| label != found);
    assert_eq!(wrong, None, "{}", driver.notices());
}

fn titles(driver: &mut Driver) -> Vec<String> {
    let names = driver.document().label_names();
    names.listed().map(|(label, _)| names.title(label)).collect()
}
