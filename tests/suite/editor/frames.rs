//! 4D scans.

use voxcarve_edit::{Action, Edit, Error, Fault, Frames, Layer, Region};
use voxcarve_volume::{Encoding, Volume};

use super::rig::{Rig, Route, assert_same, cubes, set};

const CENTRE: [usize; 3] = [10; 3];

fn frame(index: usize) -> Volume {
    Volume::from_fn(cubes([21; 3]), Encoding::U8, |_| 10.0 * (index + 1) as f64)
}

fn three_frames(route: Route) -> Rig {
    let mut rig = Rig::new(route, &frame(0));
    rig.set_frames(3, 0, |index| frame(index).into_texels()).unwrap();
    rig
}

fn centres(rig: &mut Rig) -> [f64; 3] {
    [0, 1, 2].map(|index| rig.snapshot_frame(index).unwrap().value(CENTRE).unwrap())
}

fn carve() -> Edit {
    set(Region::ball([10.0; 3], 3.0), 0.0)
}

fn an_edit_stays_with_its_frame_and_undo_returns_there(route: Route) {
    let mut rig = three_frames(route);
    rig.apply(&carve().with_frames(Frames::One(1))).unwrap();
    assert_eq!(rig.show_frame(2).unwrap().scan.bounds, rig.grid().bounds());
    assert_same(&rig.scan(), frame(2).texels(), "frame 2");
    assert_eq!(centres(&mut rig), [10.0, 0.0, 30.0]);
    assert_eq!(rig.edited_frames(), vec![1]);

    rig.undo().unwrap();
    assert_eq!(rig.frame(), 1);
    assert_same(&rig.scan(), frame(1).texels(), "frame 1");
    assert!(matches!(rig.show_frame(3), Err(Error::NoSuchFrame { frame: 3, count: 3 })));
}

fn an_edit_of_all_frames_is_one_step(route: Route) {
    let mut rig = three_frames(route);
    rig.show_frame(1).unwrap();
    assert_eq!(rig.apply(&carve().with_frames(Frames::All)).unwrap().changed, 3 * 123);
    assert_eq!(centres(&mut rig), [0.0; 3]);
    assert_eq!(rig.frame(), 1);
    assert_eq!(rig.history().len(), 1);
    let committed = rig.snapshot(Layer::Scan).unwrap();
    assert_same(&rig.scan(), committed.texels(), "the texture");
    assert_eq!(
        rig.copy_bricks(Layer::Scan, 2, &[0])
            .unwrap()
            .into_texels()
            .unwrap()
            .bits(10 * 256 + 10 * 16 + 10),
        0
    );

    rig.apply(&Edit::new("Restore", Region::All, Action::Restore).with_frames(Frames::One(2)))
        .unwrap();
    assert_eq!(centres(&mut rig), [0.0, 0.0, 30.0]);
    rig.undo().unwrap();
    rig.undo().unwrap();
    assert_eq!(centres(&mut rig), [10.0, 20.0, 30.0]);
    assert_eq!(rig.frame(), 2);
    assert_same(&rig.scan(), frame(2).texels(), "frame 2");
}

fn an_edit_of_all_frames_that_fails_changes_none(route: Route) {
    let mut rig = Rig::new(route, &frame(0));
    let load = |index| if index == 2 { vec![0_u8].into() } else { frame(index).into_texels() };
    rig.set_frames(3, 0, load).unwrap();
    assert!(matches!(rig.apply(&carve().with_frames(Frames::All)), Err(Error::Volume(_))));
    assert_same(&rig.scan(), frame(0).texels(), "frame 0");
    assert_same(rig.snapshot_frame(1).unwrap().texels(), frame(1).texels(), "frame 1");
}

fn labels_are_painted_from_every_frame_in_turn(route: Route) {
    // Only frame 2 has the value 30, and each turn grows the labels by one voxel.
    let seed = Region::And(vec![Region::ball([10.0; 3], 0.5), Region::at_least(30.0)]);
    let paint = |region| Edit::new("Paint", region, Action::Paint(1)).with_frames(Frames::All);
    let grow = paint(Region::Grow { of: Region::Label(1).into(), mm: 1.0 });
    let labelled = |rig: &mut Rig| {
        let labels = rig.shown(Layer::Labels);
        (0..labels.len()).filter(|&offset| labels.bits(offset) == 1).count()
    };
    let mut rig = three_frames(route);
    rig.show_frame(1).unwrap();
    let changes = rig.apply(&paint(seed)).unwrap();
    assert_eq!(changes.changed, 1);
    assert_eq!(changes.labels.bounds.min, CENTRE);
    assert!(changes.scan.bounds.is_empty());
    rig.begin().unwrap();
    assert_eq!(rig.update(&grow).unwrap().changed, 6);
    assert_eq!(rig.commit().unwrap().unwrap().changed, 62);
    for _ in 0..2 {
        assert_eq!(labelled(&mut rig), 63);
        assert_eq!(rig.frame(), 1);
        rig.undo().unwrap();
        assert_eq!(labelled(&mut rig), 1);
        rig.redo().unwrap();
    }
    assert_same(&rig.scan(), frame(1).texels(), "frame 1");
}

fn running_out_of_memory_on_a_later_frame_changes_none(route: Route) {
    let mut rig = three_frames(route);
    rig.begin().unwrap();
    rig.update(&carve().with_frames(Frames::All)).unwrap();
    rig.inject_fault(Fault::OutOfMemory);
    assert!(rig.commit().unwrap_err().is_out_of_memory());
    assert!(matches!(rig.commit(), Err(Error::WrongState(_))));
    rig.cancel().unwrap();
    assert_eq!(centres(&mut rig), [10.0, 20.0, 30.0]);
    assert_eq!(rig.history().len(), 0);
    assert_same(&rig.scan(), frame(0).texels(), "frame 0");
    assert_eq!(rig.apply(&carve().with_frames(Frames::All)).unwrap().changed, 3 * 123);
}

on_each_route!(
    running_out_of_memory_on_a_later_frame_changes_none,
    labels_are_painted_from_every_frame_in_turn,
    an_edit_stays_with_its_frame_and_undo_returns_there,
    an_edit_of_all_frames_is_one_step,
    an_edit_of_all_frames_that_fails_changes_none,
);
