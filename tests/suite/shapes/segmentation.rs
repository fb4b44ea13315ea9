//! The Dice figures of `docs/segmentation.md`. `--nocapture` prints them.

use voxcarve_edit::{Action, Edit, Editor, Layer, Options, Region};
use voxcarve_volume::{Volume, VoxelBox};

use super::abdomen;

const BACKGROUND: u16 = 999;

struct Organ {
    name: &'static str,
    label: u16,
    /// The least Dice allowed when it is grown from strokes.
    from_strokes: f64,
}

const ORGANS: [Organ; 16] = [
    Organ { name: "Liver", label: 5, from_strokes: 0.93 },
    Organ { name: "Spleen", label: 1, from_strokes: 0.91 },
    Organ { name: "Right kidney", label: 2, from_strokes: 0.92 },
    Organ { name: "Left kidney", label: 3, from_strokes: 0.95 },
    Organ { name: "Stomach", label: 6, from_strokes: 0.91 },
    Organ { name: "Bladder", label: 21, from_strokes: 0.93 },
    Organ { name: "Colon", label: 20, from_strokes: 0.58 },
    Organ { name: "Small bowel", label: 18, from_strokes: 0.78 },
    Organ { name: "Left back muscles", label: 86, from_strokes: 0.81 },
    Organ { name: "Right gluteus maximus", label: 81, from_strokes: 0.83 },
    Organ { name: "Left iliopsoas", label: 88, from_strokes: 0.77 },
    Organ { name: "Left hip bone", label: 77, from_strokes: 0.71 },
    Organ { name: "Right back muscles", label: 87, from_strokes: 0.81 },
    Organ { name: "Left gluteus maximus", label: 80, from_strokes: 0.83 },
    Organ { name: "Right iliopsoas", label: 89, from_strokes: 0.72 },
    Organ { name: "Right hip bone", label: 78, from_strokes: 0.75 },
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
    let mut shared = 0.0;
    let mut total = 0.0;
    for (offset, &label) in truth.iter().enumerate() {
        let is_found = found.texels().bits(offset) == u32::from(organ);
        let is_true = label == organ;
        shared += f64::from(is_found && is_true);
        total += f64::from(is_found) + f64::from(is_true);
    }
    2.0 * shared / total
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
fn organs_grow_from_a_few_strokes() {
    let (scan, truth) = abdomen();
    let mut total = 0.0;
    for Organ { name, label: organ, from_strokes: least } in ORGANS {
        let seeds = strokes(scan.grid().bounds(), &truth, organ);
        let action = Action::GrowSeeds { margin_mm: 20.0, background: Some(BACKGROUND) };
        let dice = dice(&scan, &truth, organ, seeds, action);
        println!("{name} from strokes: {dice:.3}");
        assert!(dice > least, "{name}");
        total += dice;
    }
    let mean = total / ORGANS.len() as f64;
    println!("Mean from strokes: {mean:.3}");
    assert!(mean >= 0.84);
}
