//! Fill between slices on the abdominal CT. `--nocapture` prints the Dice figures of
//! `docs/between-slices.md`.

use std::collections::BTreeSet;

use voxcarve_edit::{Action, Backend, Edit, Editor, Error, Layer, Options, Region, SegmentError};
use voxcarve_volume::{Volume, WorldAxis};

use super::abdomen;

const RIGHT_KIDNEY: u16 = 2;
const LEFT_KIDNEY: u16 = 3;
const LIVER: u16 = 5;

struct Organ {
    name: &'static str,
    label: u16,
    /// The least Dice allowed when it is filled from every fifth slice.
    least_dice: f64,
}

const ORGANS: [Organ; 16] = [
    Organ { name: "Liver", label: LIVER, least_dice: 0.94 },
    Organ { name: "Spleen", label: 1, least_dice: 0.93 },
    Organ { name: "Right kidney", label: RIGHT_KIDNEY, least_dice: 0.94 },
    Organ { name: "Left kidney", label: LEFT_KIDNEY, least_dice: 0.91 },
    Organ { name: "Stomach", label: 6, least_dice: 0.90 },
    Organ { name: "Bladder", label: 21, least_dice: 0.96 },
    Organ { name: "Colon", label: 20, least_dice: 0.93 },
    Organ { name: "Small bowel", label: 18, least_dice: 0.89 },
    Organ { name: "Left back muscles", label: 86, least_dice: 0.96 },
    Organ { name: "Right gluteus maximus", label: 81, least_dice: 0.96 },
    Organ { name: "Left iliopsoas", label: 88, least_dice: 0.95 },
    Organ { name: "Left hip bone", label: 77, least_dice: 0.92 },
    Organ { name: "Right back muscles", label: 87, least_dice: 0.95 },
    Organ { name: "Left gluteus maximus", label: 80, least_dice: 0.96 },
    Organ { name: "Right iliopsoas", label: 89, least_dice: 0.94 },
    Organ { name: "Right hip bone", label: 78, least_dice: 0.92 },
];

const EACH: Action = Action::FillBetween { label: None, slices: None };

/// With and without each of its two keys.
fn ways_to_fill(label: u16) -> impl Iterator<Item = Action> {
    let with_label =
        |label| [None, Some(WorldAxis::Axial)].map(|slices| Action::FillBetween { label, slices });
    [None, Some(label)].into_iter().flat_map(with_label)
}

struct Abdomen {
    scan: Volume,
    truth: Vec<u16>,
    backend: Backend,
}

impl Abdomen {
    fn new(backend: Backend) -> Self {
        let (scan, truth) = abdomen();
        Self { scan, truth, backend }
    }

    /// Labels made from each voxel's true label and its z.
    fn labels(&self, label_of: impl Fn(u16, usize) -> u16) -> Vec<u16> {
        let voxels = self.scan.grid().bounds().voxels().zip(&self.truth);
        voxels.map(|([_, _, z], &label)| label_of(label, z)).collect()
    }

    fn every_fifth_slice(&self, organ: u16) -> Vec<u16> {
        self.labels(|label, z| if label == organ && z % 5 == 0 { organ } else { 0 })
    }

    /// The labels after an action, which must also undo to those that it began with.
    fn after(&self, drawn: &[u16], action: Action) -> Result<Vec<u16>, Error> {
        let options = Options::default().with_backend(self.backend);
        let mut editor = Editor::from_volume(self.scan.clone(), options)?;
        editor.set_labels(drawn.to_vec())?;
        editor.apply(&Edit::new("Fill", Region::All, action))?;
        let found = editor.snapshot(Layer::Labels)?.into_texels();
        editor.undo()?;
        assert!(editor.snapshot(Layer::Labels)?.into_texels() == drawn.to_vec().into());
        Ok((0..found.len()).map(|offset| found.bits(offset) as u16).collect())
    }
}

fn dice(found: &[u16], truth: &[u16], label: u16) -> f64 {
    let count = |labels: &[u16]| labels.iter().filter(|&&is| is == label).count();
    let shared = found.iter().zip(truth).filter(|&pair| pair == (&label, &label)).count();
    2.0 * shared as f64 / (count(found) + count(truth)) as f64
}

/// `under` shows where `over` has no label.
fn laid_over(over: &[u16], under: &[u16]) -> Vec<u16> {
    over.iter().zip(under).map(|(&over, &under)| if over == 0 { under } else { over }).collect()
}

/// The pairs of labels that voxels have in one array and the other, where those differ.
fn differences(a: &[u16], b: &[u16]) -> BTreeSet<[u16; 2]> {
    a.iter().zip(b).filter(|(a, b)| a != b).map(|(&a, &b)| [a, b]).collect()
}

fn organs_fill_from_every_fifth_slice(backend: Backend) {
    let abdomen = Abdomen::new(backend);
    let mut mean = 0.0;
    for Organ { name, label, least_dice } in ORGANS {
        let filled = abdomen.after(&abdomen.every_fifth_slice(label), EACH).unwrap();
        let dice = dice(&filled, &abdomen.truth, label);
        println!("{name} from every fifth slice: {dice:.3}");
        assert!(dice > least_dice);
        mean += dice / ORGANS.len() as f64;
    }
    println!("Mean: {mean:.4}");
    assert!(mean > 0.9495);
}

fn an_organ_among_finished_labels_fills_as_it_does_alone(backend: Backend) {
    let abdomen = Abdomen::new(backend);
    for organ in [LIVER, LEFT_KIDNEY, 20, 77] {
        let alone = abdomen.after(&abdomen.every_fifth_slice(organ), EACH).unwrap();
        let drawn = abdomen.labels(|label, z| if label == organ && z % 5 != 0 { 0 } else { label });
        let expected = laid_over(&drawn, &alone);
        for action in ways_to_fill(organ) {
            let filled = abdomen.after(&drawn, action.clone()).unwrap();
            assert_eq!(differences(&filled, &expected), [].into(), "{organ}: {action:?}");
        }
    }
}

fn finished_labels_have_no_gaps(backend: Backend) {
    let abdomen = Abdomen::new(backend);
    for slices in
        [None, Some(WorldAxis::Axial), Some(WorldAxis::Coronal), Some(WorldAxis::Sagittal)]
    {
        let filled = abdomen.after(&abdomen.truth, Action::FillBetween { label: None, slices });
        let changes = filled.map(|filled| differences(&abdomen.truth, &filled));
        let is_refused = matches!(changes, Err(Error::Segment(SegmentError::NoGaps(None))));
        assert!(is_refused, "{slices:?}: {changes:?}");
    }
}

fn one_of_a_pair_fills_beside_the_finished_other(backend: Backend) {
    let abdomen = Abdomen::new(backend);
    // The kidneys, the hip bones and the iliopsoas muscles.
    for [organ, other] in
        [[LEFT_KIDNEY, RIGHT_KIDNEY], [RIGHT_KIDNEY, LEFT_KIDNEY], [77, 78], [88, 89]]
    {
        let slices = abdomen.every_fifth_slice(organ);
        let finished = abdomen.labels(|label, _| if label == other { organ } else { 0 });
        let expected = laid_over(&finished, &abdomen.after(&slices, EACH).unwrap());
        for action in ways_to_fill(organ) {
            let filled = abdomen.after(&laid_over(&finished, &slices), action.clone()).unwrap();
            assert_eq!(differences(&filled, &expected), [].into(), "{organ}: {action:?}");
        }
    }
}

fn two_kidneys_drawn_on_different_slices_fill_as_each_does_alone(backend: Backend) {
    let abdomen = Abdomen::new(backend);
    let left = abdomen.labels(|label, z| u16::from(label == LEFT_KIDNEY && z % 5 == 0));
    let right = abdomen.labels(|label, z| u16::from(label == RIGHT_KIDNEY && z % 5 == 2));
    let alone = [&left, &right].map(|drawn| abdomen.after(drawn, EACH).unwrap());
    let filled = abdomen.after(&laid_over(&left, &right), EACH).unwrap();
    assert!(filled == laid_over(&alone[0], &alone[1]));
}

fn a_half_finished_organ_is_joined_to_its_drawn_half(backend: Backend) {
    let abdomen = Abdomen::new(backend);
    for Organ { name, label: organ, least_dice } in ORGANS {
        let whole = abdomen.labels(|label, z| if label == organ { 1 + z as u16 } else { 0 });
        let mut heights: Vec<_> = whole.into_iter().filter(|&height| height > 0).collect();
        heights.sort_unstable();
        // Three empty slices follow the last finished one.
        let last = usize::from(heights[heights.len() / 2]) / 5 * 5 + 1;
        let is_drawn = |label, z: usize| label == organ && (z <= last || z.is_multiple_of(5));
        let drawn = abdomen.labels(|label, z| if is_drawn(label, z) { organ } else { 0 });
        let filled = abdomen.after(&drawn, EACH).unwrap();

        let within = |labels: &[u16], slices: std::ops::Range<usize>| {
            let [nx, ny, _] = abdomen.scan.grid().dims();
            labels[slices.start * nx * ny..slices.end * nx * ny].to_vec()
        };
        let [join, true_join] = [&filled, &abdomen.truth].map(|of| within(of, last + 1..last + 4));
        let of_join = dice(&join, &true_join, organ);
        println!("{name}, half finished: {of_join:.3} in the gap at the finished end");
        assert!(of_join > 0.85, "{name}");
        assert!(dice(&filled, &abdomen.truth, organ) > least_dice, "{name}");
        assert!(within(&filled, 0..last) == within(&drawn, 0..last), "{name}");
    }
}

fn all_organs_fill_at_once_within_a_region(backend: Backend) {
    let abdomen = Abdomen::new(backend);
    let drawn = abdomen.labels(|label, z| if z % 5 == 0 { label } else { 0 });
    let filled = abdomen.after(&drawn, EACH).unwrap();
    for Organ { name, label, least_dice } in ORGANS {
        assert!(dice(&filled, &abdomen.truth, label) > least_dice, "{name}");
    }

    let options = Options::default().with_backend(backend);
    let mut editor = Editor::from_volume(abdomen.scan.clone(), options).unwrap();
    editor.set_labels(drawn.clone()).unwrap();
    // Growing by nothing makes the range a mask.
    let region = Region::Grow { of: Box::new(Region::at_least(50.0)), mm: 0.0 };
    editor.apply(&Edit::new("Fill", region, EACH)).unwrap();
    let label_at = |at| if abdomen.scan.value_at(at) >= 50.0 { filled[at] } else { drawn[at] };
    let expected: Vec<u16> = (0..drawn.len()).map(label_at).collect();
    assert!(editor.snapshot(Layer::Labels).unwrap().into_texels() == expected.into());
}

on_each_backend!(
    #[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
    organs_fill_from_every_fifth_slice,
    #[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
    an_organ_among_finished_labels_fills_as_it_does_alone,
    #[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
    finished_labels_have_no_gaps,
    #[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
    one_of_a_pair_fills_beside_the_finished_other,
    #[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
    two_kidneys_drawn_on_different_slices_fill_as_each_does_alone,
    #[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
    a_half_finished_organ_is_joined_to_its_drawn_half,
    #[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
    all_organs_fill_at_once_within_a_region,
);
