use bytemuck::{Pod, Zeroable};
use voxcarve_volume::nalgebra::{Point3, Vector3};
use voxcarve_volume::{Grid, VoxelBox};

/// Keeps a voxel whose centre is on a plane inside, whichever way `f64` rounded.
const SLACK_VOXELS: f64 = 1e-9;

/// Voxels with `x_sign * x + per_y * y + per_z * z + constant >= 0`. With `x_sign` -1, 0 or 1, one
/// evaluation gives the span of a whole row, which makes `f64` affordable on any GPU.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Plane {
    x_sign: f64,
    per_y: f64,
    per_z: f64,
    constant: f64,
}

impl Plane {
    pub fn new(point_mm: [f64; 3], normal: [f64; 3], grid: &Grid) -> Self {
        let normal = Vector3::from(normal) / Vector3::from(normal).amax();
        let per_voxel = grid.axes_mm().transpose() * normal;
        let at_origin = normal.dot(&(grid.world_mm([0.0; 3]) - Point3::from(point_mm)));
        let constant = at_origin + SLACK_VOXELS * per_voxel.amax();
        let ignores_x = per_voxel.x.abs() <= 1e-15 * per_voxel.amax();
        let scale = if ignores_x { per_voxel.amax() } else { per_voxel.x.abs() };
        Self {
            x_sign: if ignores_x { 0.0 } else { per_voxel.x.signum() },
            per_y: per_voxel.y / scale,
            per_z: per_voxel.z / scale,
            constant: constant / scale,
        }
    }

    /// The six sides of a box along the world's axes.
    pub fn of_box(min_mm: [f64; 3], max_mm: [f64; 3], grid: &Grid) -> impl Iterator<Item = Self> {
        [(min_mm, 1.0), (max_mm, -1.0)].into_iter().flat_map(move |(corner, sign)| {
            (0..3).map(move |axis| {
                let along = |length: f64| Vector3::ith(axis, length).into();
                Self::new(along(corner[axis]), along(sign), grid)
            })
        })
    }

    /// Which of the 16 voxels from `[x, y, z]` along x are inside, as bits.
    #[inline]
    pub fn row_bits(&self, at: [usize; 3]) -> u16 {
        let [x, y, z] = at.map(|index| index as f64);
        let at_first_voxel = self.x_sign * x + (self.per_y * y + self.per_z * z + self.constant);
        let whole = at_first_voxel.clamp(-32.0, 32.0).floor() as i32;
        let below = |count: i32| ((1_u32 << count.clamp(0, 16)) - 1) as u16;
        match self.x_sign {
            1.0 => !below(-whole),
            -1.0 => below(whole + 1),
            _ if whole < 0 => 0,
            _ => u16::MAX,
        }
    }

    /// The part of a box that can hold voxels on the inner side, with a voxel to spare.
    pub fn clip(&self, mut bounds: VoxelBox) -> VoxelBox {
        let slopes = [self.x_sign, self.per_y, self.per_z];
        for axis in 0..3 {
            let best = |other: usize| {
                (slopes[other] * bounds.min[other] as f64)
                    .max(slopes[other] * bounds.end[other] as f64)
            };
            let crossing =
                -(best((axis + 1) % 3) + best((axis + 2) % 3) + self.constant) / slopes[axis];
            if slopes[axis] > 1e-6 {
                bounds.min[axis] = bounds.min[axis].max((crossing - 1.0) as usize);
            } else if slopes[axis] < -1e-6 {
                bounds.end[axis] = bounds.end[axis].min((crossing + 2.0) as usize);
            }
        }
        if bounds.is_empty() { VoxelBox::EMPTY } else { bounds }
    }
}
