//! Seeded volumes and edits. Only exact arithmetic is used, so every machine makes the same ones.

use fastrand::Rng;
use nalgebra::Matrix4;
use voxcarve_edit::{Action, Connectivity, Edit, Region, Stroke};
use voxcarve_volume::{Encoding, Grid, Scaling, Texels, Volume, WorldAxis};

pub struct Random {
    rng: Rng,
    pub volume: Volume,
    range: [f64; 2],
}

impl Random {
    /// Blobs and noise on a mirrored grid, which is sheared if it has an odd number of rows and
    /// otherwise only turned. Floats get some NaN and infinite voxels.
    pub fn new(seed: u64, dims: [usize; 3], encoding: Encoding, scaling: Scaling) -> Self {
        let sheared =
            [-0.9, 0.1, 0.0, 40.0, 0.15, 1.1, 0.3, -300.0, 0.0, -0.2, 1.6, 7.0, 0.0, 0.0, 0.0, 1.0];
        let turned =
            [-0.9, 0.2, 0.0, 40.0, 0.18, 1.0, 0.0, -300.0, 0.0, 0.0, 1.6, 7.0, 0.0, 0.0, 0.0, 1.0];
        let rows = if dims[1] % 2 == 1 { sheared } else { turned };
        let grid = Grid::new(dims, Matrix4::from_row_slice(&rows)).unwrap();
        let [least, greatest] =
            encoding.limits().map(|limit| f64::from(limit).clamp(-20_000.0, 40_000.0));
        let plain = Volume::from_fn(grid, encoding, |voxel| {
            let wave = |axis: usize, period: usize| {
                (voxel[axis] % period).abs_diff(period / 2) as f64 / period as f64
            };
            let noise = Rng::with_seed(seed ^ (grid.bounds().offset_of(voxel) as u64) << 8).f64();
            least
                + (greatest - least)
                    * (0.55 * (wave(0, 23) + wave(1, 13) + wave(2, 11)) + 0.2 * noise)
        });
        let mut rng = Rng::with_seed(seed);
        let mut texels = plain.into_texels();
        if let (Encoding::F32, Texels::Bits32(bits)) = (encoding, &mut texels) {
            for odd in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -0.0].repeat(bits.len() / 100) {
                let offset = rng.usize(..bits.len());
                bits[offset] = odd.to_bits();
            }
        }
        let volume = Volume::new(grid, encoding, scaling, texels).unwrap();
        Self { rng, range: scaling.value_range([least as f32, greatest as f32]), volume }
    }

    pub fn below(&mut self, end: u32) -> u32 {
        self.rng.u32(..end)
    }

    fn uniform(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.rng.f64()
    }

    fn value(&mut self, low_share: f64, high_share: f64) -> f64 {
        self.range[0] + (self.range[1] - self.range[0]) * self.uniform(low_share, high_share)
    }

    fn point(&mut self) -> [f64; 3] {
        let grid = *self.volume.grid();
        grid.world_mm(grid.dims().map(|edge| self.uniform(-2.0, edge as f64 + 1.0))).into()
    }

    /// Blocks of four labels and of none, with rough borders and a few stray voxels.
    pub fn labels(&mut self) -> Texels {
        const LABELS: [u16; 6] = [0, 0, 1, 7, 300, u16::MAX];
        let seed = self.rng.u64(..);
        let voxels = self.volume.grid().bounds().voxels();
        let label_at = |voxel: [usize; 3]| {
            let [x, y, z] = voxel.map(|at| (at + self.rng.usize(..2)) as u64 / 7);
            let of_block = Rng::with_seed(seed ^ (x << 32 | y << 16 | z)).usize(..LABELS.len());
            LABELS[if self.below(40) == 0 { self.rng.usize(..LABELS.len()) } else { of_block }]
        };
        Vec::from_iter(voxels.map(label_at)).into()
    }

    pub fn stroke(&mut self) -> Stroke {
        let points_mm =
            (0..1 + self.below(6)).map(|_| (self.below(6) > 0).then(|| self.point())).collect();
        let hardness = if self.rng.bool() { 1.0 } else { self.uniform(0.0, 0.9) };
        Stroke { points_mm, radius_mm: self.uniform(1.0, 12.0), hardness }
    }

    fn leaf(&mut self) -> Region {
        match self.below(9) {
            0 => Region::at_least(self.value(0.3, 0.7)),
            1 => Region::Range { min: None, max: Some(self.value(0.3, 0.7)) },
            2 => Region::between(self.value(0.3, 0.5), self.value(0.5, 0.7)),
            3 | 4 => Region::Stroke(self.stroke()),
            5 => {
                let a = self.point();
                let b = self.point();
                Region::Box {
                    min_mm: [0, 1, 2].map(|i| a[i].min(b[i]) - 3.0),
                    max_mm: [0, 1, 2].map(|i| a[i].max(b[i]) + 3.0),
                }
            }
            6 => Region::HalfSpace {
                point_mm: self.point(),
                normal: [(); 3].map(|()| self.uniform(-1.0, 1.0)),
            },
            7 => {
                let [x, y, z] = self.point();
                let clip_from_world =
                    [[1.0, 0.0, 0.0, -x], [0.0, 0.0, 1.0, -z], [0.0; 4], [0.0, 1.0, 0.0, 15.0 - y]];
                let outline = (0..3 + self.below(12))
                    .map(|_| [(); 2].map(|()| self.uniform(-1.5, 1.5)))
                    .collect();
                Region::Lasso { clip_from_world, outline }
            }
            _ => Region::Label(self.below(3) as u16 * 300),
        }
    }

    pub fn region(&mut self, depth: u32) -> Region {
        if depth == 0 {
            return self.leaf();
        }
        let connectivity = [Connectivity::Faces, Connectivity::Corners][self.below(2) as usize];
        let of = Box::new(self.region(depth - 1));
        match self.below(11) {
            0 => Region::Not(of),
            1..=3 => Region::And(vec![*of, self.region(depth - 1), !self.leaf()]),
            4 => Region::Or(vec![*of, self.leaf()]),
            5 => Region::Grow { of, mm: self.uniform(-2.5, 3.0) },
            6 => Region::Largest { of, connectivity },
            7 => Region::Connected { of, at_mm: self.point(), connectivity },
            8 => Region::Islands { of, min_ml: self.uniform(0.0, 0.02), connectivity },
            9 => {
                let slices = [
                    None,
                    Some(WorldAxis::Sagittal),
                    Some(WorldAxis::Coronal),
                    Some(WorldAxis::Axial),
                ];
                Region::FillHoles { of, per_slice: slices[self.below(4) as usize] }
            }
            _ => Region::And(vec![Region::Stroke(self.stroke()), *of]),
        }
    }

    pub fn edit(&mut self) -> Edit {
        let depth = self.below(3);
        let value = self.value(-0.1, 1.1);
        let region = self.region(depth);
        let strength = if self.below(3) == 0 { self.uniform(0.1, 1.0) } else { 1.0 };
        let action = match self.below(9) {
            0 => Action::Set(value),
            1 => Action::Lower(value),
            2 => Action::Raise(value),
            3 => Action::Smooth { sigma_mm: self.uniform(0.3, 0.7) },
            4 => Action::Median,
            5 | 6 => Action::Restore,
            _ => return Edit::new("Paint", region, Action::Paint(self.below(3) as u16 * 300)),
        };
        Edit::new("Edit", region, action).with_strength(strength)
    }
}
