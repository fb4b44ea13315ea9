//! Turns distances into Hounsfield units, painting each tissue over the ones before.

use super::brain::{self, Folds};
use super::sculpt::{LocalSculpture, Sculpture};
use super::shape::{Points, Vec3, fast_max, fast_min, update_from_offsets};
use super::{face, skeleton, vessels};

const AIR: f32 = -1000.0;
const FAT: f32 = -90.0;
const FLUID: f32 = 4.0;
const WHITE_MATTER: f32 = 28.0;
const GREY_MATTER: f32 = 46.0;
const MUSCLE: f32 = 55.0;
const SKIN: f32 = 70.0;
const LENS: f32 = 85.0;
const TABLE: f32 = 70.0;
const TUMOUR: f32 = 150.0;
const CONTRAST: f32 = 340.0;
const MARROW: f32 = 600.0;
const BONE: f32 = 1300.0;
const ENAMEL: f32 = 2200.0;
const METAL: f32 = 3000.0;

const ORGANS: usize = 15;

/// Every organ of the head.
pub(super) struct Anatomy {
    organs: [Sculpture; ORGANS],
    folds: Folds,
}

impl Anatomy {
    pub(super) fn new() -> Self {
        let cavity = skeleton::cranial_cavity();
        let vessels = vessels::vessels(&cavity);
        let organs = [
            face::skin().with_band(7.0, 0.0),
            face::deep_fat(),
            face::eyeballs(),
            face::lenses_and_optic_nerves(),
            skeleton::bones().with_band(3.0, 2.0),
            skeleton::teeth(),
            cavity.with_band(30.0, 3.0),
            skeleton::spinal_canal().with_band(4.0, 0.0),
            brain::fissures().with_band(2.0, 20.0),
            brain::nuclei(),
            brain::ventricles(),
            brain::tumour(),
            vessels,
            face::airways(),
            face::earring(),
        ];
        Self { organs, folds: Folds::new() }
    }

    /// All of it, with edges blurred over `blur_mm` to either side.
    pub(super) fn whole(&self, blur_mm: f32) -> Tissues<'_> {
        Tissues {
            organs: self.organs.each_ref().map(Sculpture::whole),
            folds: &self.folds,
            blur_mm,
        }
    }
}

/// The [`Anatomy`] without the shapes that are too far from some neighbourhood to affect it.
pub(super) struct Tissues<'a> {
    organs: [LocalSculpture<'a>; ORGANS],
    folds: &'a Folds,
    blur_mm: f32,
}

impl Tissues<'_> {
    pub(super) fn near(&self, centre: Vec3, radius_mm: f32) -> Self {
        let organs =
            self.organs.each_ref().map(|organ| organ.near(centre, radius_mm, self.blur_mm));
        Self { organs, ..*self }
    }

    pub(super) fn hounsfield<const N: usize>(&self, points: &Points<N>) -> [f32; N] {
        let [
            skin,
            fat,
            eyes,
            lenses,
            bones,
            teeth,
            cavity,
            canal,
            fissures,
            nuclei,
            ventricles,
            tumour,
            vessels,
            airways,
            earring,
        ] = &self.organs;
        let mut canvas = Canvas { points, values: [AIR; N], per_mm: 0.5 / self.blur_mm };
        canvas.paint(&table(points), 0.0, TABLE);
        canvas.paint_layers(skin, &[(0.0, SKIN), (2.2, FAT), (6.0, MUSCLE)]);
        canvas.paint_layers(fat, &[(0.0, FAT)]);
        canvas.paint_layers(eyes, &[(0.0, LENS), (1.2, FLUID)]);
        canvas.paint_layers(lenses, &[(0.0, LENS)]);
        let to_wall = cavity.distances(points);
        if let Some(mut to_bone) = bones.distances(points) {
            canvas.paint(&to_bone, 0.0, BONE);
            for (to_bone, to_wall) in to_bone.iter_mut().zip(to_wall.iter().flatten()) {
                *to_bone = fast_max(*to_bone, -to_wall);
            }
            canvas.paint(&to_bone, 2.2, MARROW);
        }
        canvas.paint_layers(teeth, &[(0.0, ENAMEL), (1.8, BONE)]);
        canvas.paint_layers(canal, &[(0.0, FLUID), (3.0, WHITE_MATTER)]);
        if let Some(to_wall) = to_wall {
            canvas.paint(&to_wall, 0.0, FLUID);
            let to_fissure = fissures.distances(points).unwrap_or([f32::MAX; N]);
            let mut to_brain = self.folds.distances(points);
            for at in 0..N {
                to_brain[at] = brain::surface(to_wall[at], to_brain[at], to_fissure[at]);
            }
            canvas.paint(&to_brain, 0.0, GREY_MATTER);
            canvas.paint(&to_brain, 3.2, WHITE_MATTER);
            canvas.paint_layers(canal, &[(3.0, WHITE_MATTER)]);
            canvas.paint_layers(nuclei, &[(0.0, GREY_MATTER)]);
            canvas.paint_layers(ventricles, &[(0.0, FLUID)]);
        }
        canvas.paint_layers(tumour, &[(0.0, TUMOUR)]);
        canvas.paint_layers(vessels, &[(0.0, CONTRAST)]);
        canvas.paint_layers(airways, &[(0.0, AIR)]);
        canvas.paint_layers(earring, &[(0.0, METAL)]);
        canvas.values
    }
}

/// A curved board behind the head.
fn table<const N: usize>(points: &Points<N>) -> [f32; N] {
    let mut distances = [0.0; N];
    update_from_offsets(points, Vec3::new(0.0, -115.0, 0.0), &mut distances, |[x, y, z], _| {
        let across = fast_max((y - 0.0028 * x * x).abs() - 1.0, 0.0);
        let side = fast_max(x.abs() - 60.0, 0.0);
        let top = fast_max(z - 90.0, 0.0);
        let beyond = fast_max((side * side + top * top).sqrt() - 28.0, 0.0);
        (across * across + beyond * beyond).sqrt() - 3.5
    });
    distances
}

/// The values at some points, as tissues are painted over each other.
struct Canvas<'a, const N: usize> {
    points: &'a Points<N>,
    values: [f32; N],
    per_mm: f32,
}

impl<const N: usize> Canvas<'_, N> {
    /// Paints an organ in layers, each a depth in millimetres and the value from there inward.
    fn paint_layers(&mut self, organ: &LocalSculpture, layers: &[(f32, f32)]) {
        if let Some(distances) = organ.distances(self.points) {
            for &(depth_mm, value) in layers {
                self.paint(&distances, depth_mm, value);
            }
        }
    }

    fn paint(&mut self, distances: &[f32; N], depth_mm: f32, value: f32) {
        for (old, distance) in self.values.iter_mut().zip(distances) {
            let inside = fast_min(fast_max(0.5 - (distance + depth_mm) * self.per_mm, 0.0), 1.0);
            // Perlin's smootherstep.
            let weight = inside * inside * inside * (10.0 + inside * (6.0 * inside - 15.0));
            *old += weight * (value - *old);
        }
    }
}
