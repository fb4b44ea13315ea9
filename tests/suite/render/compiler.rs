//! Shaders that a second process compiles draw the same picture, and its failure costs only time.

use std::process::Command;
use std::sync::Arc;

use voxcarve_raycast::{Compiler, Effort, ScanProfile, VolumeView};
use voxcarve_volume::{VoxelBox, phantom};

use super::rig::{Rig, SIZE, pixels};
use crate::support::{Display, Picture, binary};

fn cut_head_at_rest(compiler_arguments: Option<&str>) -> Picture {
    let head = phantom(48).unwrap();
    let mut rig = Rig::new(&head);
    let cut = VoxelBox { min: [0, 24, 24], end: [24, 48, 48] };
    rig.scene.find_walls(&ScanProfile::of(&head)).unwrap();
    rig.scene.set_cut_bounds(&cut);
    rig.set(&cut, -1000.0);
    if let Some(argument) = compiler_arguments {
        let compiler =
            Compiler::start(Command::new(binary()).arg(argument).env_remove("DISPLAY")).unwrap();
        rig.scene.set_compiler(Arc::new(compiler));
    }
    let mut view = VolumeView::new(rig.gl()).unwrap();
    let mut draw = || view.draw(&mut rig.scene, &rig.settings, SIZE, Effort::Responsive).unwrap();
    Display::wait_for("the finished picture", || draw().finished.then_some(()));
    pixels(view.read().unwrap())
}

#[test]
fn a_view_ends_with_the_same_picture_whatever_compiles_its_shaders() {
    let own = cut_head_at_rest(None);
    for argument in ["compile-shaders", "--no-such-flag"] {
        assert_eq!(cut_head_at_rest(Some(argument)).count_differing(&own, 1), 0, "{argument}");
    }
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
