//! An editor gives back all that it took from the GPU, and survives its being full.

use voxcarve_edit::{Action, Attachment, Edit, EditPath, Editor, Layer, Options, Region};
use voxcarve_gl::{VolumeTexture, finish};
use voxcarve_interop::{Device, DeviceBuffer, Stream};

use super::rig::{Rig, Route, assert_same, cubes, set, speckled};
use crate::support::headless;

#[test]
#[ignore = "needs an NVIDIA GPU that nothing else is using"]
fn two_hundred_unaccompanied_editors_leak_no_gpu_memory() {
    let context = headless();
    let scan = speckled(cubes([128; 3]));
    let free_after = |editors: usize| {
        for index in 0..editors {
            let texture = VolumeTexture::from_volume(context.gl(), &scan).unwrap();
            let attachment = Attachment::new(texture.name(), *scan.grid().world_from_voxel());
            let (options, path) = [
                (Options::default(), EditPath::CudaShared),
                (Options::default().without_sharing(), EditPath::CudaOwnArray),
            ][index % 2];
            let mut editor = Editor::attach(context.gl(), attachment, options).unwrap();
            assert_eq!(editor.path(), path);
            let region = Region::Grow { of: Box::new(Region::ball([64.0; 3], 30.0)), mm: 2.0 };
            editor.apply(&Edit::new("Median", region, Action::Median)).unwrap();
            editor.copy_bricks(Layer::Scan, 0, &[0]).unwrap();
        }
        finish(context.gl());
        Device::first().unwrap().memory().unwrap().0
    };
    // A leaked texture, array or pool is at least 2 MiB each time.
    let at_first = free_after(10);
    let at_last = free_after(200);
    assert!(at_first.saturating_sub(at_last) < 32 << 20, "free: {at_first}, then {at_last}");
}

#[test]
#[ignore = "needs an NVIDIA GPU that nothing else is using"]
fn a_full_gpu_fails_only_the_edit_that_needs_more_unaccompanied() {
    let scan = speckled(cubes([512; 3]));
    let mut rig = Rig::new(Route::CudaShared, &scan);
    let median = Edit::new("Median", Region::All, Action::Median);
    rig.apply(&set(Region::ball([99.0; 3], 9.0), -1.0)).unwrap();
    let before = rig.scan();

    let gpu = Device::first().unwrap();
    let all_but_a_little = gpu.memory().unwrap().0 - (160 << 20);
    let ballast = DeviceBuffer::new(&Stream::new(gpu).unwrap(), all_but_a_little).unwrap();
    for edit in [&median, &set(Region::All, 0.0)] {
        let error = rig.apply(edit).unwrap_err();
        assert!(error.is_out_of_memory() && error.to_string().contains("MiB free"), "{error}");
    }
    let bricks = Vec::from_iter(0..scan.grid().bricks().total() as u32);
    let copy = rig.copy_bricks(Layer::Scan, 0, &bricks).unwrap().into_texels().unwrap();
    assert_eq!(copy.len(), before.len());
    drop(ballast);
    assert_same(&rig.scan(), &before, "the scan");
    assert!(rig.apply(&median).unwrap().changed > 0);
}
