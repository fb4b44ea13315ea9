//! The editor alone. Each row has the whole call's time and, on CUDA, that of its kernels.

use std::f64::consts::TAU;
use std::sync::Arc;

use anyhow::{Result, ensure};
use voxcarve_canvas::lengths::finest_mm;
use voxcarve_edit::{Action, Connectivity, Edit, Editor, Layer, Options, Region};
use voxcarve_volume::Volume;
use voxcarve_volume::nalgebra::Matrix4;

use super::report::{Report, Samples, repeats};
use super::resampling::about_middle;
use super::scene::{self, AIR, BONE, threshold};

/// Returns the most GPU memory that one operation took besides the scan, its undo step included.
pub fn measure(
    scan: &Volume,
    options: Options,
    reference: &mut Editor,
    report: &mut Report,
) -> Result<usize> {
    let mut in_place = Editor::from_volume(scan.clone(), options.without_history())?;
    let range = in_place.value_range()?.unwrap_or_default();
    let histogram = scan.histogram(range, 1024);
    time(
        "histogram",
        &mut in_place,
        report,
        |editor, _| Ok(editor.histogram(range, 1024)?),
        |_, counted| {
            ensure!(counted == histogram, "the histogram differs from the CPU's");
            Ok(())
        },
    )?;
    // Filling with two values in turn makes every repeat change all that is below the level.
    let edits = [threshold(BONE, AIR - 1.0), threshold(BONE, AIR - 2.0)];
    let changed = in_place.apply(&edits[1])?.changed;
    ensure_same(&mut in_place, changed, &edits[1], reference)?;
    time(
        "threshold",
        &mut in_place,
        report,
        |editor, repeat| Ok(editor.apply(&edits[repeat % 2])?),
        |_, changes| {
            ensure!(changes.changed >= changed, "a threshold changed too few voxels");
            Ok(())
        },
    )?;
    drop(in_place);

    let mut peak_bytes = 0;
    for (name, edit) in undoable_edits(scan) {
        let mut editor = Editor::from_volume(scan.clone(), options)?;
        let changed = editor.apply(&edit)?.changed;
        peak_bytes = editor.take_profile()?.map_or(0, |profile| profile.peak_bytes).max(peak_bytes);
        ensure_same(&mut editor, changed, &edit, reference)?;
        editor.undo()?;
        time(
            name,
            &mut editor,
            report,
            |editor, _| Ok(editor.apply(&edit)?),
            |editor, changes| {
                ensure!(
                    changes.changed == changed,
                    "\"{}\" changed other voxels when repeated",
                    edit.name
                );
                Ok(editor.undo().map(drop)?)
            },
        )?;
    }
    Ok(peak_bytes)
}

/// A brush that is masked by a turned copy of the scan, with one range and then with a new one each
/// time.
pub fn measure_masking(
    scan: &Volume,
    options: Options,
    reference: &mut Editor,
    report: &mut Report,
) -> Result<()> {
    let grid = scan.grid();
    let turned = about_middle(grid, &Matrix4::from_euler_angles(0.2, 0.1, 0.3))?;
    let mask =
        Arc::new(Volume::new(turned, scan.encoding(), scan.scaling(), scan.texels().clone())?);
    let mut editor = Editor::from_volume(scan.clone(), options)?;
    editor.set_volume("mask", mask.clone())?;
    reference.set_volume("mask", mask)?;
    let ball = Region::ball(grid.centre_mm().into(), scene::BRUSH_RADIUS_VOXELS * finest_mm(grid));
    let masked = |level: f64| {
        let guarded = Region::Volume { name: "mask".into(), min: Some(level), max: None };
        Edit::new("Masked brush", Region::And(vec![ball.clone(), !guarded]), Action::Set(AIR - 1.0))
    };
    let changed = editor.apply(&masked(BONE))?.changed;
    ensure_same(&mut editor, changed, &masked(BONE), reference)?;
    reference.remove_volume("mask");
    editor.undo()?;
    for (name, step) in [("masked_brush", 0.0), ("masked_brush_new_range", 1.0)] {
        time(
            name,
            &mut editor,
            report,
            |editor, repeat| Ok(editor.apply(&masked(BONE + step * repeat as f64))?),
            |editor, changes| {
                ensure!(changes.changed >= changed, "a masked brush changed too few voxels");
                Ok(editor.undo().map(drop)?)
            },
        )?;
    }
    Ok(())
}

fn undoable_edits(scan: &Volume) -> [(&'static str, Edit); 10] {
    let grid = scan.grid();
    let voxel_mm = finest_mm(scan.grid());
    let bone = || Box::new(Region::at_least(BONE));
    let erase = |region| Edit::new("Erase", region, Action::Set(AIR - 1.0));
    let lasso = |points: usize| {
        let centre = grid.centre_mm();
        let reach = (grid.centre_mm() - grid.world_mm([0.0; 3])).norm();
        let point = |index: usize| {
            let angle = index as f64 * TAU / points as f64;
            [angle.cos(), angle.sin()].map(|part| part * (0.1 + 0.02 * (7.0 * angle).sin()))
        };
        let clip_from_world = [
            [1.0, 0.0, 0.0, -centre.x],
            [0.0, 0.0, 1.0, -centre.z],
            [0.0; 4],
            [0.0, -1.0, 0.0, centre.y + 4.0 * reach],
        ];
        erase(Region::Lasso { clip_from_world, outline: (0..points).map(point).collect() })
    };
    let small = || Box::new(Region::ball(grid.centre_mm().into(), 20.0 * voxel_mm));
    [
        (
            "brush",
            erase(Region::ball(grid.centre_mm().into(), scene::BRUSH_RADIUS_VOXELS * voxel_mm)),
        ),
        (
            "gaussian_sigma_2",
            Edit::new("Smooth", Region::All, Action::Smooth { sigma_mm: 2.0 * voxel_mm }),
        ),
        ("median_3", Edit::new("Median", Region::All, Action::Median)),
        (
            "largest_island",
            erase(Region::Largest { of: bone(), connectivity: Connectivity::Faces }),
        ),
        ("grow_5", erase(Region::Grow { of: bone(), mm: 5.0 * voxel_mm })),
        ("grow_5_small", erase(Region::Grow { of: small(), mm: 5.0 * voxel_mm })),
        (
            "largest_island_small",
            erase(Region::Largest { of: small(), connectivity: Connectivity::Faces }),
        ),
        ("fill_holes_small", erase(Region::FillHoles { of: small(), per_slice: None })),
        ("lasso_50", lasso(50)),
        ("lasso_5000", lasso(5000)),
    ]
}

/// Times `work`, after one run that compiles its kernels, and gives each result to `check`.
fn time<T>(
    name: &str,
    editor: &mut Editor,
    report: &mut Report,
    work: impl Fn(&mut Editor, usize) -> Result<T>,
    mut check: impl FnMut(&mut Editor, T) -> Result<()>,
) -> Result<()> {
    let first = work(editor, 0)?;
    check(editor, first)?;
    let mut calls = Samples::default();
    let mut kernels = Samples::default();
    for repeat in repeats(20) {
        editor.take_profile()?;
        let result = calls.time(|| work(editor, repeat + 1))?;
        editor.take_profile()?.into_iter().for_each(|profile| kernels.push(profile.kernel_ms));
        check(editor, result)?;
    }
    report.add(format!("{name}_call"), calls);
    report.add(format!("{name}_kernels"), kernels);
    Ok(())
}

/// Fails unless the editor, which has just changed `changed` voxels, shows what the edit gives on
/// the reference. The reference is left as it was.
pub fn ensure_same(
    editor: &mut Editor,
    changed: u64,
    edit: &Edit,
    reference: &mut Editor,
) -> Result<()> {
    reference.begin()?;
    let expected = reference.update(edit)?;
    let bounds = &expected.scan.bounds;
    ensure!(changed > 0, "\"{}\" changed nothing; the benchmark needs a CT scan", edit.name);
    let is_same = changed == expected.changed
        && editor.read_box(Layer::Scan, bounds)? == reference.read_box(Layer::Scan, bounds)?;
    ensure!(is_same, "\"{}\" gave other voxels than on the CPU", edit.name);
    Ok(reference.cancel().map(drop)?)
}
