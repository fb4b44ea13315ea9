//! From voxels to the mesh that is written. Every front end takes these steps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use voxcarve_io::LabelNumbers;
use voxcarve_volume::{Progress, Volume, VoxelBox};

use crate::hidden::{HalfSpace, Hidden};
use crate::label_boxes::label_boxes;
use crate::{Mesh, MeshError, Surface};

/// What is done to a surface, in the order of the fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshOptions {
    /// Convex parts of space to leave out. Each is where all of its half spaces overlap.
    pub hidden: Vec<Vec<HalfSpace>>,
    /// Whether to keep only the largest piece, and fill its cavities.
    pub solid: bool,
    /// How often to smooth it. About 20 passes suit a label.
    pub smoothing_passes: u32,
    /// The number of triangles to reduce to, if there are more.
    pub most_triangles: Option<usize>,
}

/// Makes meshes of one volume.
pub struct Mesher {
    volume: Volume,
    numbers: LabelNumbers,
    /// The box around each code's voxels, so that a label costs only its own part of the volume.
    label_boxes: OnceLock<BTreeMap<u16, VoxelBox>>,
}

impl Mesher {
    /// Takes a scan, or labels whose voxels hold their numbers.
    pub fn new(volume: Volume) -> Self {
        Self::with_numbers(volume, LabelNumbers::default())
    }

    /// Takes a label layer, with the numbers that its codes stand for.
    pub fn with_numbers(volume: Volume, numbers: LabelNumbers) -> Self {
        Self { volume, numbers, label_boxes: OnceLock::new() }
    }

    /// The number of every label but 0 that some voxel has.
    pub fn labels(&self) -> BTreeSet<u32> {
        let codes = self.label_boxes().keys().filter(|&&code| code != 0);
        codes.map(|&code| self.numbers.number(code)).collect()
    }

    /// The finished mesh.
    pub fn mesh(
        &self,
        surface: Surface,
        options: &MeshOptions,
        progress: &Progress,
    ) -> Result<Mesh, MeshError> {
        let grid = self.volume.grid();
        let (in_volume, bounds) = match surface {
            Surface::Level(_) => (surface, grid.bounds()),
            Surface::Label(number) => {
                let code = self.numbers.code(number).ok_or(MeshError::Empty(surface))?;
                let bounds = self.label_boxes().get(&code).ok_or(MeshError::Empty(surface))?;
                (Surface::Label(code.into()), *bounds)
            }
        };
        let stages = 2 + usize::from(options.most_triangles.is_some());
        let hidden = Hidden::new(&options.hidden, grid);
        let is_cut = !hidden.is_empty();
        let extracted =
            Mesh::extract(&self.volume, in_volume, bounds, hidden, &progress.stage(0, stages));
        let mut mesh = extracted.map_err(|error| match error {
            // The user knows a label by its number, not its code. It has a box, so it is not empty.
            MeshError::AllHidden(_) => MeshError::AllHidden(surface),
            other => other,
        })?;
        if options.solid {
            mesh.make_solid()?;
        }
        mesh.smooth(options.smoothing_passes, &progress.stage(1, stages))?;
        if let Some(most) = options.most_triangles {
            mesh.reduce(most, &progress.stage(2, stages))?;
        }
        if is_cut || options.most_triangles.is_some() {
            mesh.separate_coincident_vertices()?;
        }
        Ok(mesh)
    }

    fn label_boxes(&self) -> &BTreeMap<u16, VoxelBox> {
        self.label_boxes.get_or_init(|| label_boxes(&self.volume))
    }
}
