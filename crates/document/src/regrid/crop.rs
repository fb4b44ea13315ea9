//! Finding the box to crop to.

use std::array::from_fn;

use rayon::prelude::*;
use voxcarve_volume::nalgebra::Point3;
use voxcarve_volume::{Grid, Volume, VoxelBox};

/// What a cropped copy must hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Crop {
    /// The voxels with at least this value.
    AtLeast(f64),
    /// The voxels with this label.
    Label {
        /// What the layer's voxels hold.
        code: u16,
        /// What users know it by.
        number: u32,
    },
    /// The voxels whose centres are in a box along the world's axes.
    Box {
        /// The least corner.
        min_mm: [f64; 3],
        /// The greatest corner.
        max_mm: [f64; 3],
    },
}

impl Crop {
    /// The smallest box around those voxels, if there are any. `searched` is the frame or the label
    /// layer to look at; a [`Crop::Box`] needs none.
    pub fn bounds(self, grid: &Grid, searched: Option<&Volume>) -> Option<VoxelBox> {
        let whole = grid.bounds();
        match self {
            Self::AtLeast(level) => {
                let scan = searched?;
                let level = scan.comparable(level);
                around(whole, |voxel| scan.value_at(whole.offset_of(voxel)) >= level)
            }
            Self::Label { code, .. } => {
                let labels = crate::label_values(searched?);
                around(whole, |voxel| labels[whole.offset_of(voxel)] == code)
            }
            Self::Box { min_mm, max_mm } => around(near_box(grid, min_mm, max_mm), |voxel| {
                let centre = grid.world_mm(voxel.map(|index| index as f64));
                Point3::from(min_mm) <= centre && centre <= Point3::from(max_mm)
            }),
        }
    }

    /// Says that there are no such voxels.
    pub fn why_empty(self) -> String {
        match self {
            Self::AtLeast(level) => format!("no voxel has a value of at least {level}"),
            Self::Label { number, .. } => format!("no voxel has label {number}"),
            Self::Box { .. } => "no voxel lies in the box".to_owned(),
        }
    }
}

/// The voxels that may lie in a box of the world.
fn near_box(grid: &Grid, min_mm: [f64; 3], max_mm: [f64; 3]) -> VoxelBox {
    let corners: [Point3<f64>; 8] = from_fn(|corner| {
        let mm = from_fn(|axis| if corner >> axis & 1 == 1 { max_mm[axis] } else { min_mm[axis] });
        grid.voxel_from_world().transform_point(&Point3::from(mm))
    });
    let along = |axis: usize| corners.iter().map(move |corner| corner[axis]);
    let near = VoxelBox {
        min: from_fn(|axis| along(axis).fold(f64::MAX, f64::min).floor() as usize),
        end: from_fn(|axis| (along(axis).fold(f64::MIN, f64::max).ceil() + 1.0) as usize),
    };
    near.intersection(&grid.bounds())
}

/// As [`VoxelBox::around`], within a box and with a thread for each plane.
fn around(within: VoxelBox, is_wanted: impl Fn([usize; 3]) -> bool + Sync) -> Option<VoxelBox> {
    let [width, height, _] = within.size();
    let [left, top, _] = within.min;
    let in_plane = |z: usize| {
        let found =
            VoxelBox::around([width, height, 1], |[x, y, _]| is_wanted([left + x, top + y, z]))?;
        Some(VoxelBox {
            min: [left + found.min[0], top + found.min[1], z],
            end: [left + found.end[0], top + found.end[1], z + 1],
        })
    };
    let planes = (within.min[2]..within.end[2]).into_par_iter();
    planes.filter_map(in_plane).reduce_with(|a, b| a.union(&b))
}
