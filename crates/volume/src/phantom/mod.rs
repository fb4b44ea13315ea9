//! A generated head CT.
//!
//! Each organ is a signed distance, sculpted from simple shapes in millimetres from the point
//! between the ears. Evaluating a thousand shapes at every voxel would take minutes, so each slab
//! of the grid is halved again and again, dropping the shapes that cannot matter to a half, until a
//! small block is left with a handful.

mod brain;
mod face;
mod sculpt;
mod shape;
mod skeleton;
mod tissues;
mod vessels;

use std::array::from_fn;

use nalgebra::{Matrix4, Vector3};
use rayon::prelude::*;

use self::shape::Vec3;
use self::tissues::{Anatomy, Tissues};
use crate::{Encoding, Grid, GridError, Scaling, Volume, VoxelBox};

/// An edge for [`phantom`] that shows its detail and is quick to make.
pub const PHANTOM_EDGE: usize = 256;

const FIELD_MM: f64 = 280.0;
const BLOCK: usize = 8;

/// How far an edge spreads to either side. Any sharper, and the skull renders with rings.
const BLUR_VOXELS: f32 = 1.85;

/// A head CT with contrast, `edge` voxels along each side of a 280 mm cube, in Hounsfield units.
///
/// It has skin, a skull, a brain, vessels and a table that does not touch the head. The earring,
/// the tumour and the aneurysm are on the patient's left.
pub fn phantom(edge: usize) -> Result<Volume, GridError> {
    let spacing_mm = FIELD_MM / edge as f64;
    let first_mm = (spacing_mm - FIELD_MM) / 2.0;
    let world_from_voxel =
        Matrix4::new_scaling(spacing_mm).append_translation(&Vector3::repeat(first_mm));
    let grid = Grid::new([edge; 3], world_from_voxel)?;
    let mut texels = crate::try_zeros::<u16>(grid.voxel_count())?;

    let anatomy = Anatomy::new();
    let tissues = anatomy.whole(BLUR_VOXELS * spacing_mm as f32);
    texels.par_chunks_mut(BLOCK * edge * edge).enumerate().for_each(|(index, texels)| {
        let bottom = index * BLOCK;
        let bounds = VoxelBox { min: [0, 0, bottom], end: [edge, edge, edge.min(bottom + BLOCK)] };
        Slab { texels, bounds, first_mm: first_mm as f32, spacing_mm: spacing_mm as f32 }
            .fill(bounds, &tissues);
    });
    let volume = Volume::new(grid, Encoding::I16Flipped, Scaling::IDENTITY, texels.into());
    Ok(volume.expect("the texels were made for this grid"))
}

struct Slab<'a> {
    texels: &'a mut [u16],
    bounds: VoxelBox,
    first_mm: f32,
    spacing_mm: f32,
}

impl Slab<'_> {
    /// Halves `part` until it is one block, and then evaluates that.
    fn fill(&mut self, part: VoxelBox, tissues: &Tissues) {
        let size = part.size();
        let corner =
            Vec3::from(part.min.map(|index| self.first_mm + index as f32 * self.spacing_mm));
        let to_centre = Vec3::from(size.map(|voxels| (voxels - 1) as f32 * self.spacing_mm / 2.0));
        let tissues = tissues.near(corner + to_centre, to_centre.norm());
        let longer = usize::from(size[1] > size[0]);
        if size[longer] > BLOCK {
            let middle = part.min[longer] + (size[longer] / 2).next_multiple_of(BLOCK);
            let mut first = part;
            let mut second = part;
            first.end[longer] = middle;
            second.min[longer] = middle;
            self.fill(first, &tissues);
            return self.fill(second, &tissues);
        }
        let points: [[f32; BLOCK.pow(3)]; 3] = from_fn(|axis| {
            let shift = BLOCK.ilog2() as usize * axis;
            from_fn(|at| corner[axis] + ((at >> shift) % BLOCK) as f32 * self.spacing_mm)
        });
        let values = tissues.hounsfield(&points);
        for (y, z) in part.rows() {
            let row = &values[((z - part.min[2]) * BLOCK + y - part.min[1]) * BLOCK..][..size[0]];
            let start = self.bounds.offset_of([part.min[0], y, z]);
            for (texel, value) in self.texels[start..].iter_mut().zip(row) {
                // Rounds, and flips the sign bit as `Encoding::I16Flipped` does.
                *texel = (value + 32_768.5) as u16;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(head: &Volume, world_mm: [f64; 3]) -> f64 {
        head.value(head.grid().nearest_voxel(world_mm.into()).unwrap()).unwrap()
    }

    #[test]
    fn organs_are_in_the_same_place_at_any_size() {
        for edge in [101, 160] {
            let head = phantom(edge).unwrap();
            assert_eq!(at(&head, [120.0, 120.0, 120.0]), -1000.0);
            assert!(at(&head, [0.0, 108.0, -10.0]) > -200.0, "nose");
            assert!(at(&head, [0.0, -5.0, 121.0]) > 500.0, "skull");
            assert!(at(&head, [0.0, -115.0, 0.0]) > 0.0, "table");
            assert_eq!(at(&head, [-31.0, 32.0, 74.0]), 150.0, "tumour on the left");
            assert!(at(&head, [31.0, 32.0, 74.0]) < 50.0, "brain on the right");
        }
    }

    #[test]
    fn dropping_far_shapes_leaves_no_seams() {
        let head = phantom(96).unwrap();
        let anatomy = Anatomy::new();
        let tissues = anatomy.whole(BLUR_VOXELS * head.grid().spacing_mm()[0] as f32);
        for (y, z) in head.grid().bounds().rows().step_by(7) {
            let row: [_; 96] = from_fn(|x| head.grid().world_mm([x, y, z].map(|at| at as f64)));
            let exact = tissues.hounsfield(&from_fn(|axis| row.map(|point| point[axis] as f32)));
            for (x, exact) in exact.into_iter().enumerate() {
                let error = head.value([x, y, z]).unwrap() - f64::from(exact);
                assert!(error.abs() < 40.0, "{error} HU at {}", row[x]);
            }
        }
    }

    #[test]
    fn tiny_edges_work_and_impossible_ones_are_refused() {
        assert_eq!(phantom(1).unwrap().grid().voxel_count(), 1);
        assert_eq!(phantom(0), Err(GridError::Size([0; 3])));
        assert_eq!(phantom(5000), Err(GridError::Size([5000; 3])));
    }
}
