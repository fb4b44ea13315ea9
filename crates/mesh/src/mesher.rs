//! From voxels to the mesh that is written. Every front end takes these steps.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rayon::prelude::*;
use voxcarve_volume::{Progress, Volume, VoxelBox};

use crate::hidden::{HalfSpace, Hidden};
use crate::{Mesh, MeshError, Surface};

/// What is done to a surface, in the order of the fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshOptions {
    /// Convex parts of space to leave out. Each is where all of its half spaces overlap.
    pub hidden: Vec<Vec<HalfSpace>>,
    /// Whether to keep only the largest piece, and fill its cavities.
    pub solid: bool,
    /// About 20 suit a label.
    pub smoothing_passes: u32,
    /// The number of triangles to reduce to, if there are more.
    pub most_triangles: Option<usize>,
}

/// Makes meshes of one volume.
pub struct Mesher {
    volume: Volume,
    /// With these, each of many labels costs only its own part of the volume.
    label_boxes: OnceLock<BTreeMap<u16, VoxelBox>>,
}

impl Mesher {
    /// Takes a scan or a layer of labels.
    pub fn new(volume: Volume) -> Self {
        Self { volume, label_boxes: OnceLock::new() }
    }

    /// Every label but 0 that some voxel has, in rising order.
    pub fn labels(&self) -> impl Iterator<Item = u16> {
        self.label_boxes().keys().copied().filter(|&label| label != 0)
    }

    /// The finished mesh.
    pub fn mesh(
        &self,
        surface: Surface,
        options: &MeshOptions,
        progress: &Progress,
    ) -> Result<Mesh, MeshError> {
        let grid = self.volume.grid();
        let bounds = match surface {
            Surface::Level(_) => grid.bounds(),
            Surface::Label(label) => {
                *self.label_boxes().get(&label).ok_or(MeshError::Empty(surface))?
            }
        };
        let stages = 2 + usize::from(options.most_triangles.is_some());
        let hidden = Hidden::new(&options.hidden, grid);
        let is_cut = !hidden.is_empty();
        let mut mesh =
            Mesh::extract(&self.volume, surface, bounds, hidden, &progress.stage(0, stages))?;
        if options.solid {
            mesh.make_solid()?;
        }
        mesh.smooth(options.smoothing_passes, &progress.stage(1, stages))?;
        if let Some(most) = options.most_triangles {
            mesh.reduce(most, &progress.stage(2, stages))?;
        }
        if is_cut || options.most_triangles.is_some() {
            mesh.part_coincident_vertices()?;
        }
        Ok(mesh)
    }

    fn label_boxes(&self) -> &BTreeMap<u16, VoxelBox> {
        self.label_boxes.get_or_init(|| {
            let slices = (0..self.volume.grid().dims()[2]).into_par_iter();
            slices.map(|z| label_boxes_in_slice(&self.volume, z)).reduce(
                BTreeMap::new,
                |mut boxes, others| {
                    others.into_iter().for_each(|(label, other)| widen(&mut boxes, label, other));
                    boxes
                },
            )
        })
    }
}

fn label_boxes_in_slice(volume: &Volume, z: usize) -> BTreeMap<u16, VoxelBox> {
    let [width, height, _] = volume.grid().dims();
    let mut boxes = BTreeMap::new();
    for y in 0..height {
        let label_at = |x: usize| volume.value_at((z * height + y) * width + x) as u16;
        let mut start = 0;
        while start < width {
            let label = label_at(start);
            let end = (start + 1..width).find(|&x| label_at(x) != label).unwrap_or(width);
            widen(&mut boxes, label, VoxelBox { min: [start, y, z], end: [end, y + 1, z + 1] });
            start = end;
        }
    }
    boxes
}

fn widen(boxes: &mut BTreeMap<u16, VoxelBox>, label: u16, added: VoxelBox) {
    boxes.entry(label).and_modify(|found| *found = found.union(&added)).or_insert(added);
}
