use voxcarve_data::RECIPES;
use voxcarve_edit::{Editor, Options, Recipe};
use voxcarve_volume::{Volume, phantom};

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

/// Each voxel's world position and its values before and after a shipped recipe.
fn outcomes(name: &str, scan: &Volume) -> Vec<([f64; 3], f64, f64)> {
    let recipe = RECIPES.iter().find(|recipe| recipe.name == name).unwrap();
    let (after, _) = run(recipe.json, scan.clone());
    let outcome = |(offset, voxel): (usize, [usize; 3])| {
        (
            scan.grid().world_mm(voxel.map(|at| at as f64)).into(),
            scan.value_at(offset),
            after.value_at(offset),
        )
    };
    scan.grid().bounds().voxels().enumerate().map(outcome).collect()
}

fn share(kept: impl Iterator<Item = bool>) -> f64 {
    let (yes, all) = kept.fold((0.0, 0.0), |(yes, all), kept| (yes + f64::from(kept), all + 1.0));
    yes / all
}

#[test]
fn removing_the_phantoms_table_leaves_the_whole_head() {
    let (mut table, mut head) = (0, 0);
    for ([x, y, z], before, after) in outcomes("remove-table", &phantom(128).unwrap()) {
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
    let kept = |least: f64, greatest: f64| {
        share(
            outcomes
                .iter()
                .filter(|(_, before, _)| (least..greatest).contains(before))
                .map(|(_, before, after)| before == after),
        )
    };
    assert!(kept(500.0, 2300.0) > 0.995, "bone: {}", kept(500.0, 2300.0));
    assert!(kept(28.0, 29.0) < 0.1, "white matter: {}", kept(28.0, 29.0));
    assert!(outcomes.iter().all(|&([_, y, _], _, after)| y > -104.0 || after == -1000.0));
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
fn removing_a_real_table_leaves_every_organ() {
    let (scan, organs) = abdomen();
    let outcomes = outcomes("remove-table", &scan);
    assert!(
        outcomes
            .iter()
            .zip(&organs)
            .all(|((_, before, after), &organ)| organ == 0 || before == after)
    );
    // Only the table reaches the rearmost rows.
    let rear = || outcomes.iter().filter(|([_, y, _], ..)| *y < 15.0);
    assert!(rear().filter(|(_, before, _)| *before > -500.0).count() > 500);
    assert!(rear().all(|&(_, _, after)| after <= -1000.0));
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
fn extracting_real_bone_keeps_the_skeleton_and_drops_the_liver() {
    let (scan, organs) = abdomen();
    let outcomes = outcomes("extract-bone", &scan);
    let kept = |is_meant: fn(u16) -> bool| {
        share(
            outcomes
                .iter()
                .zip(&organs)
                .filter(|(_, organ)| is_meant(**organ))
                .map(|((_, before, after), _)| before == after),
        )
    };
    let (skeleton, liver) =
        (kept(|organ| matches!(organ, 25..=50 | 69..=78 | 91..=116)), kept(|organ| organ == 5));
    assert!(skeleton > 0.85 && liver < 0.01, "{skeleton} {liver}");
}
