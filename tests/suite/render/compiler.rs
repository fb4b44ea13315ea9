//! A view goes on while its shaders are compiled elsewhere, and while a brush moves.

use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Duration;

use voxcarve_raycast::{Compiler, Effort, ScanProfile, VolumeView};
use voxcarve_volume::{VoxelBox, phantom};

use super::rig::{Rig, SIZE, pixels};

#[test]
fn a_view_shows_a_draft_while_it_waits_and_finishes_even_if_the_compiler_fails() {
    let head = phantom(48).unwrap();
    let mut rig = Rig::new(&head);
    let cut = VoxelBox { min: [0, 24, 24], end: [24, 48, 48] };
    rig.scene.find_walls(&ScanProfile::of(&head)).unwrap();
    rig.scene.set_cut_bounds(&cut);
    rig.set(&cut, -1000.0);
    let mut view = VolumeView::new(rig.gl()).unwrap();
    // Declared last, so that it is dropped before the compiler even if the test fails.
    let (fail, failure) = channel::<()>();
    let compiler = Compiler::start(move |_| _ = failure.recv());
    rig.scene.set_compiler(Arc::new(compiler.unwrap()));

    let mut draw = || view.draw(&mut rig.scene, &rig.settings, SIZE, Effort::Responsive).unwrap();
    assert!(draw().cast_pixels > 0);
    let waiting = std::iter::repeat_with(&mut draw).find(|drawn| drawn.cast_pixels == 0);
    assert!(!waiting.unwrap().finished);
    drop(fail);
    let finishes = |_| {
        std::thread::sleep(Duration::from_millis(1));
        draw().finished
    };
    assert!((0..100_000).any(finishes));
    let at_once = rig.picture(SIZE, Effort::Finished);
    assert_eq!(pixels(view.read().unwrap()).count_differing(&at_once, 1), 0);
}

#[test]
fn a_stroke_is_drafted_and_not_refined() {
    let mut rig = Rig::new(&phantom(48).unwrap());
    let mut view = rig.view();
    assert_eq!(rig.draw(&mut view, Effort::Stroking), 0);
    rig.set(&VoxelBox { min: [20; 3], end: [24; 3] }, -1000.0);
    assert!(rig.draw(&mut view, Effort::Stroking) > 0);
    assert_eq!(rig.draw(&mut view, Effort::Stroking), 0);
    assert!(rig.draw(&mut view, Effort::Responsive) > 0);
}
