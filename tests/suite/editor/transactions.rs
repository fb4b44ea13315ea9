//! Previews, background work and failures.

use voxcarve_edit::{Action, Edit, Error, Fault, Layer, Region};

use super::rig::{Rig, Route, assert_same, cubes, differing, set, speckled};

fn threshold(level: f64) -> Edit {
    set(!Region::at_least(level), -1000.0)
}

fn a_slider_dragged_up_and_back_loses_nothing(route: Route) {
    let scan = speckled(cubes([45, 33, 20]));
    let mut rig = Rig::new(route, &scan);
    rig.begin().unwrap();
    assert!(rig.update(&threshold(900.0)).unwrap().changed > 20_000);
    let back = rig.update(&threshold(0.0)).unwrap();
    assert!(back.changed == 0 && !back.is_empty());
    assert_eq!(rig.commit().unwrap(), None);
    assert_same(&rig.scan(), scan.texels(), "the scan");
    assert!(rig.history().is_empty());
}

fn a_background_update_shows_when_polled(route: Route) {
    let scan = speckled(cubes([45, 33, 20]));
    let mut rig = Rig::new(route, &scan);
    rig.begin().unwrap();
    rig.update_in_background(Edit::new("Median", Region::All, Action::Median)).unwrap();
    let changes = rig.wait().unwrap();
    assert_eq!(changes.changed, differing(&rig.scan(), scan.texels()).len() as u64);
    assert!(changes.changed > 0 && rig.poll().is_none() && rig.progress().is_none());

    rig.update_in_background(set(Region::ball([0.0; 3], -1.0), 0.0)).unwrap();
    assert!(matches!(rig.wait(), Err(Error::InvalidEdit(_))));
    rig.update_in_background(threshold(500.0)).unwrap();
    assert_eq!(rig.cancel().unwrap().scan.bounds, scan.grid().bounds());
    assert_same(&rig.scan(), scan.texels(), "the scan");
}

#[test]
fn slow_work_on_the_cpu_can_be_cancelled() {
    let scan = speckled(cubes([200; 3]));
    let mut rig = Rig::new(Route::CpuArray, &scan);
    rig.begin().unwrap();
    rig.update_in_background(Edit::new("Smooth", Region::All, Action::Smooth { sigma_mm: 250.0 }))
        .unwrap();
    let progress = rig.progress().unwrap();
    while progress.fraction() == 0.0 {
        std::thread::yield_now();
    }
    progress.cancel();
    assert!(matches!(rig.wait(), Err(Error::Cancelled)));
    assert!(progress.fraction() < 1.0);
    assert_same(&rig.scan(), scan.texels(), "the scan");
}

fn running_out_of_memory_fails_only_that_edit(route: Route) {
    let mut rig = Rig::new(route, &speckled(cubes([45, 33, 20])));
    for level in [100.0, 200.0] {
        rig.apply(&threshold(level)).unwrap();
    }
    let before = rig.scan();
    rig.inject_fault(Fault::OutOfMemory);
    assert!(rig.apply(&threshold(500.0)).unwrap_err().is_out_of_memory());
    assert_same(&rig.scan(), &before, "the scan");
    assert!(rig.apply(&threshold(500.0)).unwrap().changed > 0);
    assert_eq!(rig.history().len(), 3);
}

fn calls_out_of_order_are_errors(route: Route) {
    let mut rig = Rig::new(route, &speckled(cubes([9; 3])));
    assert!(matches!(rig.update(&threshold(1.0)), Err(Error::WrongState(_))));
    assert!(matches!(rig.commit(), Err(Error::WrongState(_))));
    assert!(rig.undo().unwrap().is_empty());
    assert!(rig.redo().unwrap().is_empty());
    assert!(rig.cancel().unwrap().is_empty());
    assert!(matches!(rig.value_at(Layer::Scan, [usize::MAX; 3]), Err(Error::OutsideVolume { .. })));
    assert!(matches!(
        rig.copy_bricks(Layer::Scan, 0, &[u32::MAX]),
        Err(Error::OutsideVolume { .. })
    ));
    rig.begin().unwrap();
    for refused in [rig.begin().err(), rig.undo().err(), rig.apply(&threshold(1.0)).err()] {
        assert!(matches!(refused, Some(Error::WrongState(_))));
    }
}

on_each_route!(
    a_slider_dragged_up_and_back_loses_nothing,
    a_background_update_shows_when_polled,
    running_out_of_memory_fails_only_that_edit,
    calls_out_of_order_are_errors,
);
