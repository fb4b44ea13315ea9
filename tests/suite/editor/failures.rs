//! What a failed call leaves behind, and what the editor does so as not to fail.

use voxcarve_edit::{
    Action, Changes, Edit, Error, Fault, Frames, HistoryBudget, Layer, Options, Region,
};
use voxcarve_volume::{Encoding, Volume};

use super::rig::{Rig, Route, assert_same, cubes, differing, set};

/// A frame is exactly eight bricks of 16-bit voxels.
const DIMS: [usize; 3] = [32; 3];
const FRAME_BYTES: usize = 32 * 32 * 32 * 2;

fn frame(index: usize) -> Volume {
    Volume::from_fn(cubes(DIMS), Encoding::U16, |[x, y, z]| (100 + index + x + y * z) as f64)
}

fn with_frames(route: Route, count: usize, options: Options) -> Rig {
    let mut rig = Rig::with_options(route, &frame(0), options);
    rig.set_frames(count, 0, |index| frame(index).into_texels()).unwrap();
    rig
}

#[track_caller]
fn assert_unedited(rig: &mut Rig, count: usize) {
    for index in 0..count {
        let texels = rig.snapshot_frame(index).unwrap().into_texels();
        assert_same(&texels, frame(index).texels(), &format!("frame {index}"));
    }
}

/// Fails once it runs, since there are no labels to grow.
fn grow_no_seeds() -> Edit {
    Edit::new("Grow", Region::All, Action::GrowSeeds { margin_mm: 5.0, background: None })
}

fn a_failed_update_elsewhere_keeps_the_last_update(route: Route) {
    let carve = set(Region::ball([16.0; 3], 3.0), 0.0);
    let paint = Edit::new("Paint", Region::All, Action::Paint(1));
    let on_frame_1 = |edit: Edit| edit.with_frames(Frames::One(1));
    let failures = [
        (grow_no_seeds(), None),
        (on_frame_1(grow_no_seeds()), None),
        (paint.clone(), Some(Fault::OutOfMemory)),
        (paint, Some(Fault::MemoryLimit(2 * FRAME_BYTES))),
        (on_frame_1(set(Region::All, 1.0)), Some(Fault::MemoryLimit(2 * FRAME_BYTES))),
    ];
    for (edit, fault) in failures {
        for in_background in [false, true] {
            let mut rig = with_frames(route, 2, Options::default());
            rig.begin().unwrap();
            rig.update(&carve).unwrap();
            let preview = rig.scan();
            if let Some(fault) = fault {
                rig.inject_fault(fault);
            }
            let error = if in_background {
                rig.update_in_background(edit.clone()).and_then(|()| rig.wait()).unwrap_err()
            } else {
                rig.update(&edit).unwrap_err()
            };
            let has_no_seeds = matches!(error, Error::Segment(_));
            assert!(
                if fault.is_some() { error.is_out_of_memory() } else { has_no_seeds },
                "{error}"
            );

            assert_eq!(rig.frame(), 0);
            assert_same(&rig.scan(), &preview, "the preview");
            assert_eq!(rig.commit().unwrap().unwrap().changed, 123);
            rig.undo().unwrap();
            assert_unedited(&mut rig, 2);
        }
    }
}

fn an_update_elsewhere_replaces_the_last_update(route: Route) {
    let mut rig = with_frames(route, 2, Options::default());
    let ball = Region::ball([16.0; 3], 3.0);
    rig.begin().unwrap();
    rig.update(&set(Region::All, 0.0)).unwrap();
    rig.update(&set(ball.clone(), 0.0).with_frames(Frames::One(1))).unwrap();
    assert_eq!(differing(&rig.scan(), frame(1).texels()).len(), 123);
    assert_eq!(rig.update(&Edit::new("Paint", ball, Action::Paint(1))).unwrap().changed, 123);
    assert_eq!(rig.commit().unwrap().unwrap().bricks[0].layer, Layer::Labels);
    assert_unedited(&mut rig, 2);
    assert!(rig.edited_frames().is_empty());
}

fn a_failed_edit_of_another_frame_does_not_show_it(route: Route) {
    let mut rig = with_frames(route, 2, Options::default());
    rig.apply(&grow_no_seeds().with_frames(Frames::One(1))).unwrap_err();
    assert_eq!(rig.frame(), 0);
    assert_same(&rig.scan(), frame(0).texels(), "the scan");
}

fn a_failed_edit_of_all_frames_changes_none_whatever_the_history(route: Route) {
    let options = Options::default();
    for options in [options.without_history(), options.with_history(HistoryBudget::NONE), options] {
        let mut rig = Rig::with_options(route, &frame(0), options);
        let load = |index| if index == 3 { vec![0_u8].into() } else { frame(index).into_texels() };
        rig.set_frames(4, 0, load).unwrap();
        let paint = Edit::new("Paint", Region::at_least(102.0), Action::Paint(1));
        for edit in [set(Region::ball([16.0; 3], 9.0), 0.0), paint] {
            assert!(matches!(rig.apply(&edit.with_frames(Frames::All)), Err(Error::Volume(_))));
            assert_unedited(&mut rig, 3);
            assert_same(&rig.scan(), frame(0).texels(), "the scan");
            assert!(rig.shown(Layer::Labels).as_bytes().iter().all(|&byte| byte == 0));
            assert!(rig.edited_frames().is_empty());
        }
    }
}

fn an_edit_of_many_frames_stays_near_the_budget(route: Route) {
    let budget = HistoryBudget { device_bytes: 2 * FRAME_BYTES as u64, host_bytes: u64::MAX };
    let mut rig = with_frames(route, 20, Options::default().with_history(budget));
    let everywhere = |action| Edit::new("Edit", Region::All, action).with_frames(Frames::All);
    rig.apply(&everywhere(Action::Set(0.0))).unwrap();
    rig.undo().unwrap();
    assert_unedited(&mut rig, 20);
    rig.redo().unwrap();
    rig.show_frame(7).unwrap();
    assert_eq!(rig.changed_since_open().unwrap(), 32 * 32 * 32);
    rig.apply(&everywhere(Action::Restore)).unwrap();
    assert_unedited(&mut rig, 20);

    // Besides the budget, one frame is being read and one written.
    assert!(rig.peak_copy_bytes() <= 4 * FRAME_BYTES, "{} bytes", rig.peak_copy_bytes());
}

fn moving_history_to_the_host_lets_a_call_succeed(route: Route) {
    type Call = fn(&mut Rig) -> Result<Changes, Error>;
    // Each call, and the value that it leaves in every voxel.
    let calls: [(&str, Call, f64); 3] = [
        ("edit", |rig| rig.apply(&set(Region::All, 9.0)), 9.0),
        ("undo", |rig| rig.undo(), 3.0),
        (
            "write_box",
            |rig| {
                let texels = vec![8_u16; 32 * 32 * 32].into();
                rig.write_box("Paste", Layer::Scan, &cubes(DIMS).bounds(), &texels)
            },
            8.0,
        ),
    ];
    for (name, call, value) in calls {
        let mut rig = Rig::new(route, &frame(0));
        for step in 1..=4 {
            rig.apply(&set(Region::All, step.into())).unwrap();
        }
        assert_eq!(rig.history_used().host_bytes, 0);
        rig.inject_fault(Fault::MemoryLimit(4 * FRAME_BYTES));
        call(&mut rig).unwrap();
        assert!(rig.history_used().host_bytes > 0, "{name}");
        assert_eq!(rig.value_range().unwrap(), Some([value; 2]), "{name}");
        while rig.steps_done() > 0 {
            rig.undo().unwrap();
        }
        assert_same(&rig.scan(), frame(0).texels(), name);
    }
}

fn an_edit_of_all_frames_makes_room_for_itself(route: Route) {
    let mut rig = with_frames(route, 10, Options::default());
    rig.inject_fault(Fault::MemoryLimit(3 * FRAME_BYTES));
    let changes = rig.apply(&set(Region::All, 0.0).with_frames(Frames::All)).unwrap();
    assert_eq!(changes.changed, 10 * 32 * 32 * 32);
    rig.undo().unwrap();
    assert_unedited(&mut rig, 10);
}

on_each_route!(
    a_failed_update_elsewhere_keeps_the_last_update,
    an_update_elsewhere_replaces_the_last_update,
    a_failed_edit_of_another_frame_does_not_show_it,
    a_failed_edit_of_all_frames_changes_none_whatever_the_history,
    an_edit_of_many_frames_stays_near_the_budget,
    moving_history_to_the_host_lets_a_call_succeed,
    an_edit_of_all_frames_makes_room_for_itself,
);
