//! History within its budgets.

use sha2::{Digest, Sha256};
use voxcarve_edit::{Action, Edit, HistoryBudget, Options, Region};

use super::rig::{Rig, Route, assert_same, cubes, set, speckled};

/// Makes `strokes` strokes, with a whole-volume edit after every twentieth.
/// Then undoes every step that the history kept.
fn stays_within_budget(route: Route, edge: usize, strokes: usize, budget: HistoryBudget) {
    let scan = speckled(cubes([edge; 3]));
    let mut rig = Rig::with_options(route, &scan, Options::default().with_history(budget));
    let mut rng = fastrand::Rng::with_seed(1);
    let hash = |rig: &mut Rig| Sha256::digest(rig.scan().as_bytes());
    // Hashing is slow, so only the states after whole-volume edits are hashed.
    // Those are the steps that push older ones out of the budget.
    let mut hashes = std::collections::HashMap::new();
    for stroke in 1..=strokes {
        let centre = [(); 3].map(|()| rng.f64() * edge as f64);
        let mut edits =
            vec![set(Region::ball(centre, edge as f64 / 32.0 + 2.0), 2000.0 + stroke as f64)];
        edits.extend(
            (stroke % 20 == 0).then(|| set(Region::All, stroke as f64).with_strength(0.02)),
        );
        for edit in edits {
            assert!(rig.apply(&edit).unwrap().changed > 0);
            let used = rig.history_used();
            assert!(
                used.device_bytes <= budget.device_bytes && used.host_bytes <= budget.host_bytes,
                "{used:?}"
            );
        }
        if stroke % 20 == 0 {
            hashes.insert(rig.history().last().unwrap().id, hash(&mut rig));
        }
    }
    let kept = rig.history().len();
    let last = hash(&mut rig);
    assert!(rig.dropped_steps() > 0 && kept > 42, "{kept} steps are kept");
    assert_eq!(kept + rig.dropped_steps(), strokes + strokes / 20);

    // An undone step stores different voxels, which may take more room.
    // Lift the host's limit so that no step is dropped.
    rig.set_history_budget(HistoryBudget { host_bytes: u64::MAX, ..budget }).unwrap();
    while rig.steps_done() > 0 {
        let before_step = rig.history()[rig.steps_done() - 1].id - 1;
        rig.undo().unwrap();
        if let Some(expected) = hashes.get(&before_step) {
            assert_eq!(&hash(&mut rig), expected);
        }
    }
    (0..kept).for_each(|_| drop(rig.redo().unwrap()));
    assert_eq!(hash(&mut rig), last);
    rig.apply(&Edit::new("Restore", Region::All, Action::Restore)).unwrap();
    assert_same(&rig.scan(), scan.texels(), "first copies outlive their steps");
}

fn a_small_volume_stays_within_budget(route: Route) {
    stays_within_budget(
        route,
        64,
        200,
        HistoryBudget { device_bytes: 1 << 20, host_bytes: 3 << 20 },
    );
}

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn a_thousand_strokes_and_fifty_whole_edits_at_512_stay_within_budget() {
    stays_within_budget(
        Route::CudaShared,
        512,
        1000,
        HistoryBudget { device_bytes: 1 << 30, host_bytes: 1 << 30 },
    );
}

fn a_new_step_replaces_those_undone(route: Route) {
    let mut rig = Rig::new(route, &speckled(cubes([20; 3])));
    let step = |name: &str, value| Edit::new(name, Region::ball([9.0; 3], 4.0), Action::Set(value));
    rig.apply(&step("First", -1.0)).unwrap();
    rig.apply(&step("Second", -2.0)).unwrap();
    rig.undo().unwrap();
    assert!(rig.apply(&step("No change", -1.0)).unwrap().is_empty());
    assert_eq!(rig.history().len(), 2);
    assert_eq!(rig.steps_done(), 1);
    rig.apply(&step("Third", -3.0)).unwrap();
    assert_eq!(
        Vec::from_iter(rig.history().iter().map(|step| (step.id, &step.name[..]))),
        [(1, "First"), (3, "Third")]
    );
}

fn with_no_budget_restore_still_works(route: Route) {
    let scan = speckled(cubes([20; 3]));
    let options = Options::default().with_history(HistoryBudget::NONE);
    let mut rig = Rig::with_options(route, &scan, options);
    for value in [-1.0, -2.0, -3.0] {
        rig.apply(&set(Region::All, value)).unwrap();
    }
    assert_eq!(rig.history_used(), HistoryBudget::NONE);
    assert_eq!(rig.dropped_steps(), 3);
    rig.apply(&Edit::new("Restore", Region::All, Action::Restore)).unwrap();
    assert_same(&rig.scan(), scan.texels(), "restored");
}

on_each_route!(
    a_small_volume_stays_within_budget,
    with_no_budget_restore_still_works,
    a_new_step_replaces_those_undone
);
