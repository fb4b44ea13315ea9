//! The Dice figures of `docs/segmentation.md`. `--nocapture` prints them.

use voxcarve_edit::{Action, Edit, Editor, Layer, Options, Region};
use voxcarve_volume::{Volume, VoxelBox};

use super::abdomen;

const BACKGROUND: u16 = 999;

/// Name, label, and the least Dice allowed from strokes and from every fifth slice.
const ORGANS: [(&str, u16, f64, f64); 16] = [
    ("Liver", 5, 0.91, 0.94),
    ("Spleen", 1, 0.87, 0.93),
    ("Right kidney", 2, 0.90, 0.94),
    ("Left kidney", 3, 0.94, 0.91),
    ("Stomach", 6, 0.90, 0.90),
    ("Bladder", 21, 0.90, 0.96),
    ("Colon", 20, 0.44, 0.93),
    ("Small bowel", 18, 0.76, 0.89),
    ("Left back muscles", 86, 0.77, 0.96),
    ("Right gluteus maximus", 81, 0.80, 0.96),
    ("Left iliopsoas", 88, 0.72, 0.95),
    ("Left hip bone", 77, 0.70, 0.92),
    ("Right back muscles", 87, 0.79, 0.95),
    ("Left gluteus maximus", 80, 0.79, 0.96),
    ("Right iliopsoas", 89, 0.66, 0.94),
    ("Right hip bone", 78, 0.73, 0.92),
];

/// On the largest slice across each axis: a cross inside the organ, more than two voxels from its
/// outline, and a loop of background three to four voxels outside. Each is one voxel wide.
fn strokes(whole: VoxelBox, truth: &[u16], organ: u16) -> Vec<u16> {
    let is_organ = |voxel: [usize; 3]| truth[whole.offset_of(voxel)] == organ;
    let inside: Vec<_> = whole.voxels().filter(|&voxel| is_organ(voxel)).collect();
    let mut seeds = vec![0; truth.len()];
    for axis in 0..3 {
        let mut areas = vec![0; whole.end[axis]];
        inside.iter().for_each(|voxel| areas[voxel[axis]] += 1);
        let mut slice = whole;
        slice.min[axis] = (0..areas.len()).rev().max_by_key(|&at| areas[at]).unwrap();
        slice.end[axis] = slice.min[axis] + 1;
        let around = |voxel: [usize; 3], reach| {
            VoxelBox { min: voxel, end: voxel.map(|at| at + 1) }
                .grown([reach; 3], whole.end)
                .intersection(&slice)
                .voxels()
        };
        let outline: Vec<_> = slice
            .voxels()
            .filter(|&voxel| around(voxel, 1).any(|other| is_organ(other) != is_organ(voxel)))
            .collect();
        let squared_to_other_side = |voxel: [usize; 3]| {
            let others = outline.iter().filter(|&&other| is_organ(other) != is_organ(voxel));
            others
                .map(|other| {
                    (0..3).map(|axis| voxel[axis].abs_diff(other[axis]).pow(2)).sum::<usize>()
                })
                .min()
                .unwrap()
        };
        let measured: Vec<_> =
            slice.voxels().map(|voxel| (voxel, squared_to_other_side(voxel))).collect();
        let (deepest, _) = measured
            .iter()
            .rev()
            .filter(|(voxel, _)| is_organ(*voxel))
            .max_by_key(|(_, squared)| squared)
            .unwrap();
        for &(voxel, squared) in &measured {
            let is_on_cross = (0..3).filter(|&axis| voxel[axis] == deepest[axis]).count() >= 2;
            match (is_organ(voxel), squared) {
                (true, 5..) if is_on_cross => seeds[whole.offset_of(voxel)] = organ,
                (false, 10..=16) => seeds[whole.offset_of(voxel)] = BACKGROUND,
                _ => {}
            }
        }
    }
    seeds
}

/// Dice of one organ after an action, which must also undo to the labels that it began with.
fn dice(scan: &Volume, truth: &[u16], organ: u16, drawn: Vec<u16>, action: Action) -> f64 {
    let mut editor = Editor::from_volume(scan.clone(), Options::default()).unwrap();
    editor.set_labels(drawn.clone()).unwrap();
    editor.apply(&Edit::new("Segment", Region::All, action)).unwrap();
    let found = editor.snapshot(Layer::Labels).unwrap();
    editor.undo().unwrap();
    assert!(editor.snapshot(Layer::Labels).unwrap().into_texels() == drawn.into());
    let (mut shared, mut total) = (0.0, 0.0);
    for (offset, &label) in truth.iter().enumerate() {
        let (is_found, is_true) = (found.texels().bits(offset) == u32::from(organ), label == organ);
        shared += f64::from(is_found && is_true);
        total += f64::from(is_found) + f64::from(is_true);
    }
    2.0 * shared / total
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
fn organs_grow_from_a_few_strokes() {
    let (scan, truth) = abdomen();
    for (name, organ, least, _) in ORGANS {
        let seeds = strokes(scan.grid().bounds(), &truth, organ);
        let action = Action::GrowSeeds { margin_mm: 20.0, background: Some(BACKGROUND) };
        let dice = dice(&scan, &truth, organ, seeds, action);
        println!("{name} from strokes: {dice:.3}");
        assert!(dice > least);
    }
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
fn organs_fill_from_every_fifth_slice() {
    let (scan, truth) = abdomen();
    for (name, organ, _, least) in ORGANS {
        let voxels = scan.grid().bounds().voxels().zip(&truth);
        let drawn =
            voxels.map(|([_, _, z], &label)| if z % 5 == 0 && label == organ { organ } else { 0 });
        let dice = dice(
            &scan,
            &truth,
            organ,
            drawn.collect(),
            Action::FillBetween { label: None, slices: None },
        );
        println!("{name} from every fifth slice: {dice:.3}");
        assert!(dice > least);
    }
}
