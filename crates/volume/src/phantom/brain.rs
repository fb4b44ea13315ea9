//! The folds of the cortex, and what lies inside it.

use super::sculpt::Sculpture;
use super::shape::{
    Points, Vec3, ball, dot, ellipsoid, fast_max, fast_min, plate, tilted, tube,
    update_from_offsets,
};

const CENTRE: Vec3 = Vec3::new(0.0, -2.0, 42.0);
const WAVELENGTH_MM: f32 = 25.0;
const WAVES: usize = 14;

/// Evenly spread directions: the `index`th of `count` on a Fibonacci sphere.
pub(super) fn spread_direction(index: usize, count: usize) -> Vec3 {
    let z = 1.0 - (2 * index + 1) as f32 / count as f32;
    let (sin, cos) = (index as f32 * 2.399_963).sin_cos();
    let ring = (1.0 - z * z).sqrt();
    Vec3::new(ring * cos, ring * sin, z)
}

/// Waves of one length in many directions. Their sum is zero along a maze of evenly spaced lines,
/// which serve as sulci.
pub(super) struct Folds([[f32; 3]; WAVES]);

impl Folds {
    pub(super) fn new() -> Self {
        Self(std::array::from_fn(|wave| (spread_direction(wave, 2 * WAVES) / WAVELENGTH_MM).into()))
    }

    /// Roughly how far each point is from the nearest sulcus.
    pub(super) fn distances<const N: usize>(&self, points: &Points<N>) -> [f32; N] {
        // Sampling nearer a sphere makes the sulci run inward.
        let mut pull = [0.0; N];
        update_from_offsets(points, CENTRE, &mut pull, |at, _| {
            0.55 + 31.0 / (dot(at, at).sqrt() + 1.0)
        });
        let mut pulled = *points;
        for (coordinates, centre) in pulled.iter_mut().zip(&CENTRE) {
            for (at, pull) in coordinates.iter_mut().zip(&pull) {
                *at = (*at - centre) * pull;
            }
        }
        let mut sum = [0.0; N];
        for (wave, &turns_per_mm) in self.0.iter().enumerate() {
            let phase = 0.37 * (wave * wave) as f32;
            update_from_offsets(&pulled, Vec3::zeros(), &mut sum, |at, sum| {
                sum + sine(dot(at, turns_per_mm) + phase)
            });
        }
        sum.iter_mut().for_each(|sum| *sum = sum.abs() * (WAVELENGTH_MM / 15.0));
        sum
    }
}

/// A sine of whole turns, made of two parabolas.
#[inline(always)]
fn sine(turns: f32) -> f32 {
    // Adding and subtracting 1.5 * 2^23 rounds to a whole number, in a way that vectorises.
    const ROUNDER: f32 = 12_582_912.0;
    let within = turns - ((turns + ROUNDER) - ROUNDER);
    within * (8.0 - 16.0 * within.abs())
}

/// The distance to the brain's folded surface, from those to the skull's inner wall, the nearest
/// sulcus and the nearest fissure.
#[inline(always)]
pub(super) fn surface(to_wall: f32, to_sulcus: f32, to_fissure: f32) -> f32 {
    let smooth = to_wall + 2.5;
    // Sulci narrow with depth and then close.
    let depth = fast_min(-smooth, 8.0 + to_fissure);
    let half_gap = fast_min(fast_min(1.1, 1.5 - 0.06 * depth), 8.0 - 0.45 * depth);
    let gap = fast_max(half_gap - to_sulcus, -to_fissure);
    let rounding = fast_max(5.0 - (smooth - gap).abs(), 0.0);
    fast_max(smooth, gap) + rounding * rounding / 20.0
}

/// The gaps between hemispheres, lobes and cerebellum.
pub(super) fn fissures() -> Sculpture {
    let mut fluid = Sculpture::default();
    fluid.add(0.0, plate([[0., 260., 0.], [0., -130., 8.], [0., -60., 260.]], 0.5));
    // The corpus callosum and the brain stem cross the midline.
    fluid.cut(0.0, ellipsoid([0., 0., 46.], [40., 42., 26.]));
    fluid.cut(6.0, ellipsoid([0., -30., 0.], [40., 70., 30.]));
    fluid.add_pair(0.0, plate([[0., -32., 34.], [0., -110., 16.], [80., -24., 6.]], 1.0));
    fluid.add_pair(0.0, plate([[40., 42., 26.], [84., 36., 26.], [64., -28., 56.]], 1.0));
    fluid
}

/// The ventricles and the cistern in front of the brain stem.
pub(super) fn ventricles() -> Sculpture {
    let mut fluid = Sculpture::default();
    fluid.add(0.0, tube(&[[0., 6., -10., 4.], [0., 12., 10., 5.], [0., 16., 24., 7.]]));
    let lateral = [
        [13., 34., 46., 3.5],
        [7., 18., 55., 6.],
        [11., -12., 58., 5.],
        [25., -36., 44., 6.],
        [32., -16., 26., 2.5],
        [31., 8., 18., 1.8],
    ];
    fluid.add_pair(0.0, tube(&lateral));
    fluid.add_pair(3.0, tube(&[[22., -32., 45., 4.5], [20., -56., 40., 1.5]]));
    fluid.add(2.0, ellipsoid([0., 2., 38.], [2.2, 13., 9.]));
    fluid.add(
        2.0,
        tube(&[
            [0., -8., 34., 1.2],
            [0., -20., 20., 1.2],
            [0., -25., 6., 4.5],
            [0., -22., -8., 1.2],
        ]),
    );
    fluid
}

/// The thalami and the lentiform and caudate nuclei.
pub(super) fn nuclei() -> Sculpture {
    let mut grey = Sculpture::default();
    grey.add_pair(0.0, ellipsoid([11., -8., 41.], [8., 14., 8.]));
    grey.add_pair(0.0, tilted([27., 10., 41.], [5.5, 16., 9.], [0., 0., 14.]));
    grey.add_pair(0.0, ellipsoid([17., 24., 45.], [3.5, 7., 5.]));
    grey
}

/// An enhancing tumour in the left frontal lobe, for something to find and measure.
pub(super) fn tumour() -> Sculpture {
    let mut tumour = Sculpture::default();
    tumour.add(0.0, ball([-31., 32., 74.], 11.));
    tumour.add(4.0, ball([-36., 24., 77.], 8.));
    tumour.add(4.0, ball([-25., 27., 69.], 7.));
    tumour
}
