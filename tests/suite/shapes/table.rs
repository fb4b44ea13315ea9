//! "Remove CT table" changes nothing of the patient, however the scan is cropped.

use std::array::from_fn;
use std::ops::Range;

use fastrand::Rng;
use nalgebra::{Matrix4, Vector3};
use voxcarve_data::RECIPES;
use voxcarve_edit::{Backend, Editor, Options, Recipe};
use voxcarve_volume::{Encoding, Grid, Volume, VoxelBox};

use super::abdomen;

fn without_table(scan: &Volume, backend: Backend) -> Volume {
    let recipe = RECIPES.iter().find(|recipe| recipe.name == "remove-table").unwrap();
    let options = Options::default().with_backend(backend).without_history();
    let mut editor = Editor::from_volume(scan.clone(), options).unwrap();
    for edit in &Recipe::from_json(recipe.json).unwrap().edits {
        editor.apply(edit).unwrap();
    }
    editor.into_volumes().unwrap().0
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Patient,
    Table,
    Air,
    Padding,
}

/// A chest on a table, in voxels of 3 mm.
/// An arm and a finger lie apart from the chest, with a cushion between it and the arm.
#[derive(Clone, Debug)]
struct Chest {
    crop_mm: [Range<i32>; 3],
    lung_hu: f64,
    noise_hu: f64,
    /// What lies outside a round field of view, if it is round.
    padding_hu: Option<f64>,
    /// For each axis of the grid, the world axis that it runs along.
    order: [usize; 3],
    /// How far the grid leans toward y for each millimetre of z.
    tilt: f64,
}

const WHOLE: Chest = Chest {
    crop_mm: [-165..225, -135..111, -24..24],
    lung_hu: -800.0,
    noise_hu: 0.0,
    padding_hu: None,
    order: [0, 1, 2],
    tilt: 0.0,
};

impl Chest {
    fn grid(&self) -> Grid {
        let mut affine = Matrix4::from_fn(|row, column| match column {
            3 => self.crop_mm.get(row).map_or(1.0, |mm| mm.start.into()),
            _ => 3.0 * f64::from(self.order[column] == row),
        });
        (0..3).for_each(|column| affine[(1, column)] += self.tilt * affine[(2, column)]);
        Grid::new(self.order.map(|axis| self.crop_mm[axis].len().div_ceil(3)), affine).unwrap()
    }

    fn at(&self, point: Vector3<f64>) -> (Part, f64) {
        let [x, y, z] = point.into();
        let is_in = |centre: [f64; 2], radii: [f64; 2]| {
            ((x - centre[0]) / radii[0]).hypot((y - centre[1]) / radii[1]) <= 1.0
        };
        let middle =
            from_fn(|axis| f64::from(self.crop_mm[axis].start + self.crop_mm[axis].end) / 2.0);
        if let Some(hu) = self.padding_hu
            && !is_in(middle, from_fn(|axis| self.crop_mm[axis].len() as f64 / 2.0))
        {
            return (Part::Padding, hu);
        }
        let from_nodule = |centre: [f64; 3]| (point - Vector3::from(centre)).norm();
        let is_vessel = is_in([-81.0, 21.0], [2.0; 2])
            || ((40.0..100.0).contains(&x) && (y + 21.0).hypot(z) < 2.0);
        let is_in_lung = is_in([-65.0, 0.0], [50.0, 60.0]) || is_in([65.0, 0.0], [50.0, 60.0]);
        match () {
            () if (y + 114.0).abs() < 4.0 && x.abs() < 130.0 => (Part::Table, 200.0),
            () if from_nodule([60.0, 0.0, 0.0]) < 6.0 || is_vessel => (Part::Patient, 30.0),
            () if from_nodule([-90.0, -15.0, 0.0]) < 8.0 => (Part::Patient, -600.0),
            () if is_in([0.0, 20.0], [9.0; 2]) => (Part::Patient, -990.0),
            () if is_in_lung => (Part::Patient, self.lung_hu),
            () if is_in([0.0; 2], [140.0, 90.0]) => (Part::Patient, 40.0),
            () if is_in([185.0, -30.0], [35.0, 45.0]) => (Part::Patient, 40.0),
            () if is_in([120.0, -96.0], [7.0; 2]) => (Part::Patient, 40.0),
            () if (110.0..175.0).contains(&x) && (-85.0..45.0).contains(&y) => (Part::Air, -850.0),
            () => (Part::Air, -1000.0),
        }
    }

    /// Checks that the patient is unchanged, and returns whether the whole table is gone.
    fn loses_its_table(&self, backend: Backend) -> bool {
        let grid = self.grid();
        let at = |voxel: [usize; 3]| self.at(grid.world_mm(voxel.map(|at| at as f64)).coords);
        let scan = Volume::from_fn(grid, Encoding::I16Flipped, |voxel| match at(voxel) {
            (Part::Padding, hu) => hu,
            (_, hu) => {
                let mut rng = Rng::with_seed(grid.bounds().offset_of(voxel) as u64);
                hu + self.noise_hu * (rng.f64() - rng.f64())
            }
        });
        let edited = without_table(&scan, backend);
        let mut is_gone = true;
        for (offset, voxel) in grid.bounds().voxels().enumerate() {
            let after = edited.value_at(offset);
            match at(voxel).0 {
                Part::Patient => assert_eq!(after, scan.value_at(offset), "{voxel:?} of {self:?}"),
                Part::Table => is_gone &= after == -1000.0,
                Part::Air | Part::Padding => {}
            }
        }
        is_gone
    }
}

fn ragged_crops_lose_the_table_and_nothing_else(backend: Backend) {
    let crops = [
        WHOLE.crop_mm,
        [-150..90, -132..108, -24..24],
        [-150..75, -132..15, -24..24],
        [-81..81, -135..111, -24..24],
        [-81..81, -135..-15, -6..6],
        [-150..90, -132..108, 0..3],
        [-165..162, -135..111, -24..24],
    ];
    for (index, crop_mm) in crops.into_iter().enumerate() {
        for (lung_hu, noise_hu) in [(-800.0, 0.0), (-970.0, 40.0)] {
            let order = [[0, 1, 2], [2, 0, 1], [1, 2, 0]][index % 3];
            let chest = Chest { crop_mm: crop_mm.clone(), lung_hu, noise_hu, order, ..WHOLE };
            assert!(chest.loses_its_table(backend), "{chest:?}");
        }
    }
    let strip = Chest { crop_mm: [-12..12, -135..0, -60..60], ..WHOLE };
    assert!(strip.loses_its_table(backend));
    let tilted = Chest { crop_mm: [-150..90, -144..108, -24..24], tilt: 0.3, ..WHOLE };
    assert!(tilted.loses_its_table(backend));
}

on_each_backend!(ragged_crops_lose_the_table_and_nothing_else);

#[test]
fn padding_does_not_join_a_cut_lung_to_the_air() {
    for padding_hu in [-1000.0, -1024.0, -3024.0].map(Some) {
        for (lung_hu, noise_hu) in [(-800.0, 0.0), (-970.0, 40.0)] {
            for crop_mm in [[-105..105, -150..60, -24..24], [-162..162, -162..162, -24..24]] {
                let chest = Chest { crop_mm, lung_hu, noise_hu, padding_hu, ..WHOLE };
                assert!(chest.loses_its_table(Backend::Cpu), "{chest:?}");
            }
        }
    }
}

#[test]
fn no_crop_harms_the_patient() {
    let mut rng = Rng::with_seed(1);
    let mut lost_tables = 0;
    for _ in 0..300 {
        let crop_mm = WHOLE.crop_mm.map(|whole| {
            let start = if rng.bool() { whole.start } else { rng.i32(whole.clone()) };
            start..if rng.bool() { whole.end } else { rng.i32(start + 1..=whole.end) }
        });
        let chest = Chest {
            crop_mm,
            lung_hu: [-800.0, -900.0, -990.0][rng.usize(..3)],
            noise_hu: [0.0, 40.0][rng.usize(..2)],
            padding_hu: [None, None, Some(-1024.0), Some(-2000.0)][rng.usize(..4)],
            ..WHOLE
        };
        let shows_table = chest.crop_mm[1].start < -114 && chest.crop_mm[1].end > -114;
        lost_tables += usize::from(chest.loses_its_table(Backend::Cpu) && shows_table);
    }
    assert!(lost_tables > 80, "{lost_tables}");
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs the shared scans")]
fn no_crop_of_a_real_scan_loses_a_voxel_of_any_organ() {
    let (scan, organs) = abdomen();
    let whole = scan.grid().bounds();
    let mut changed_crops = 0;
    for (min, end) in [
        ([25, 0, 0], [122, 101, 112]),
        ([0, 0, 0], [95, 40, 112]),
        ([22, 0, 95], [100, 101, 112]),
        ([70, 15, 100], [105, 45, 112]),
        ([0, 0, 110], [100, 101, 111]),
        ([0, 0, 60], [122, 82, 90]),
    ] {
        let crop = VoxelBox { min, end };
        let grid = Grid::with_spacing(crop.size(), [3.0; 3]).unwrap();
        let texels = scan.texels().read_box(whole.end, &crop);
        let before = Volume::new(grid, scan.encoding(), scan.scaling(), texels).unwrap();
        let after = without_table(&before, Backend::Cpu);
        for (offset, voxel) in crop.voxels().enumerate() {
            let is_kept = after.value_at(offset) == before.value_at(offset);
            assert!(is_kept || organs[whole.offset_of(voxel)] == 0, "{voxel:?} of {crop:?}");
        }
        changed_crops += usize::from(after.texels() != before.texels());
    }
    assert!(changed_crops >= 3, "{changed_crops}");
}
