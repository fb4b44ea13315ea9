//! The recipes that come with the program.

use std::ops::Range;

use voxcarve_data::RECIPES;
use voxcarve_edit::{Editor, Options, Recipe};
use voxcarve_volume::{Encoding, Grid, Volume, phantom};

use super::abdomen;

/// The scan and the labels after a recipe.
pub(super) fn run(json: &str, scan: Volume) -> (Volume, Option<Volume>) {
    let mut editor = Editor::from_volume(scan, Options::default().without_history()).unwrap();
    editor.set_labels(vec![0; editor.grid().voxel_count()]).unwrap();
    for edit in &Recipe::from_json(json).unwrap().edits {
        editor.apply(edit).unwrap();
    }
    editor.into_volumes().unwrap()
}

/// What a recipe did to one voxel.
struct Outcome {
    position_mm: [f64; 3],
    before: f64,
    after: f64,
}

impl Outcome {
    fn is_kept(&self) -> bool {
        self.before == self.after
    }
}

/// What a shipped recipe does to each voxel, in file order.
fn outcomes(name: &str, scan: &Volume) -> Vec<Outcome> {
    let recipe = RECIPES.iter().find(|recipe| recipe.name == name).unwrap();
    let (edited, _) = run(recipe.json, scan.clone());
    let outcome = |(offset, voxel): (usize, [usize; 3])| Outcome {
        position_mm: scan.grid().world_mm(voxel.map(|at| at as f64)).into(),
        before: scan.value_at(offset),
        after: edited.value_at(offset),
    };
    scan.grid().bounds().voxels().enumerate().map(outcome).collect()
}

fn fraction_kept<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> f64 {
    let outcomes: Vec<_> = outcomes.collect();
    let kept = outcomes.iter().filter(|outcome| outcome.is_kept()).count();
    kept as f64 / outcomes.len() as f64
}

#[test]
fn removing_the_phantoms_table_leaves_the_whole_head() {
    let mut table = 0;
    let mut head = 0;
    for Outcome { position_mm: [x, y, z], before, after } in
        outcomes("remove-table", &phantom(128).unwrap())
    {
        if y < -106.0 + 0.0028 * x * x && x.abs() < 100.0 {
            assert_eq!(after, -1000.0, "table at {x} {y} {z}");
            table += usize::from(before > 0.0);
        } else if before > -500.0 {
            assert_eq!(after, before, "head at {x} {y} {z}");
            head += 1;
        }
    }
    assert!(table > 10_000 && head > 100_000, "{table} {head}");
}

#[test]
fn extracting_the_phantoms_bone_leaves_no_brain_or_table() {
    let outcomes = outcomes("extract-bone", &phantom(128).unwrap());
    let kept = |values: Range<f64>| {
        fraction_kept(outcomes.iter().filter(|outcome| values.contains(&outcome.before)))
    };
    let bone = kept(500.0..2300.0);
    let white_matter = kept(28.0..29.0);
    assert!(bone > 0.995, "{bone}");
    assert!(white_matter < 0.1, "{white_matter}");
    let mut behind_the_head = outcomes.iter().filter(|outcome| outcome.position_mm[1] <= -104.0);
    assert!(behind_the_head.all(|outcome| outcome.after == -1000.0));
}

#[test]
fn extracting_bone_keeps_marrow_and_ribs_that_the_scan_cuts() {
    for slices in [1, 3, 40] {
        let grid = Grid::with_spacing([80, 50, slices], [1.0; 3]).unwrap();
        let scan = Volume::from_fn(grid, Encoding::I16Flipped, |[x, y, _]| {
            let from = |centre_x: f64| (x as f64 - centre_x).hypot(y as f64 - 25.0);
            match (from(25.0), from(65.0)) {
                (..11.0, _) => -60.0,
                (..15.0, _) => 1200.0,
                (_, ..4.0) => 400.0,
                _ => 40.0,
            }
        });
        let outcomes = outcomes("extract-bone", &scan);
        let is_muscle = |outcome: &&Outcome| outcome.before == 40.0;
        assert_eq!(fraction_kept(outcomes.iter().filter(|outcome| !is_muscle(outcome))), 1.0);
        assert!(fraction_kept(outcomes.iter().filter(is_muscle)) < 0.1);
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
fn removing_a_real_table_leaves_every_organ() {
    let (scan, organs) = abdomen();
    let outcomes = outcomes("remove-table", &scan);
    assert!(outcomes.iter().zip(&organs).all(|(outcome, &organ)| organ == 0 || outcome.is_kept()));
    // Only the table reaches the rearmost rows.
    let rear = || outcomes.iter().filter(|outcome| outcome.position_mm[1] < 15.0);
    assert!(rear().filter(|outcome| outcome.before > -500.0).count() > 500);
    assert!(rear().all(|outcome| outcome.after <= -1000.0));
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
fn extracting_real_bone_keeps_the_skeleton_and_drops_the_liver() {
    let (scan, organs) = abdomen();
    let outcomes = outcomes("extract-bone", &scan);
    let kept = |is_wanted: fn(u16) -> bool| {
        let in_organs = outcomes.iter().zip(&organs).filter(|(_, organ)| is_wanted(**organ));
        fraction_kept(in_organs.map(|(outcome, _)| outcome))
    };
    let skeleton = kept(|organ| matches!(organ, 25..=50 | 69..=78 | 91..=116));
    let liver = kept(|organ| organ == 5);
    assert!(skeleton > 0.85 && liver < 0.01, "{skeleton} {liver}");
}
