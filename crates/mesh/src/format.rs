//! Writes meshes as STL, PLY and OBJ.

use std::io::{self, Write};
use std::path::Path;

use voxcarve_io::write_atomically;
use voxcarve_volume::Progress;

use crate::{Mesh, MeshError};

/// 3D Slicer takes a mesh to be in LPS unless its header has these last words.
const COMMENT: &str = "Voxcarve mesh in millimetres, SPACE=RAS";

/// A kind of mesh file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MeshFormat {
    /// Binary STL.
    Stl,
    /// Binary PLY, little-endian.
    Ply,
    /// Wavefront OBJ.
    Obj,
}

impl MeshFormat {
    /// The format that a file's extension names, in either case.
    pub fn from_path(path: &Path) -> Result<Self, MeshError> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("stl") => Ok(Self::Stl),
            Some("ply") => Ok(Self::Ply),
            Some("obj") => Ok(Self::Obj),
            _ => Err(MeshError::Extension(path.into())),
        }
    }
}

impl Mesh {
    /// Writes the format that the extension names. On failure, a file of that name is as it was.
    pub fn save(&self, path: &Path, progress: &Progress) -> Result<(), MeshError> {
        let write = match MeshFormat::from_path(path)? {
            MeshFormat::Stl => Self::write_stl,
            MeshFormat::Ply => Self::write_ply,
            MeshFormat::Obj => Self::write_obj,
        };
        match write_atomically(path, |out| write(self, out, progress)) {
            Ok(()) => Ok(()),
            Err(_) if progress.check().is_err() => Err(MeshError::Cancelled),
            Err(error) => Err(error.into()),
        }
    }

    fn write_stl(&self, out: &mut dyn Write, progress: &Progress) -> io::Result<()> {
        write!(out, "{COMMENT:80}")?;
        out.write_all(&(self.triangles.len() as u32).to_le_bytes())?;
        write_each(&self.triangles, progress, |&triangle| {
            let normal = self.area_vector(triangle).try_normalize(0.0).unwrap_or_default();
            let [a, b, c] = triangle.map(|vertex| self.vertices_mm[vertex as usize]);
            let floats = [normal.cast().into(), a, b, c].map(|vector| vector.map(f32::to_le_bytes));
            out.write_all(floats.as_flattened().as_flattened())?;
            out.write_all(&[0; 2])
        })
    }

    fn write_ply(&self, out: &mut dyn Write, progress: &Progress) -> io::Result<()> {
        writeln!(out, "ply\nformat binary_little_endian 1.0\ncomment {COMMENT}")?;
        writeln!(out, "element vertex {}", self.vertices_mm.len())?;
        writeln!(out, "property float x\nproperty float y\nproperty float z")?;
        writeln!(out, "element face {}", self.triangles.len())?;
        writeln!(out, "property list uchar int vertex_indices\nend_header")?;
        write_each(&self.vertices_mm, &progress.stage(0, 2), |vertex| {
            out.write_all(vertex.map(f32::to_le_bytes).as_flattened())
        })?;
        write_each(&self.triangles, &progress.stage(1, 2), |triangle| {
            out.write_all(&[3])?;
            out.write_all(triangle.map(u32::to_le_bytes).as_flattened())
        })
    }

    fn write_obj(&self, out: &mut dyn Write, progress: &Progress) -> io::Result<()> {
        writeln!(out, "# {COMMENT}")?;
        write_each(&self.vertices_mm, &progress.stage(0, 2), |[x, y, z]| {
            writeln!(out, "v {x} {y} {z}")
        })?;
        write_each(&self.triangles, &progress.stage(1, 2), |[a, b, c]| {
            writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1)
        })
    }
}

fn write_each<T>(
    items: &[T],
    progress: &Progress,
    mut write: impl FnMut(&T) -> io::Result<()>,
) -> io::Result<()> {
    const BATCH: usize = 1 << 16;
    for (index, batch) in items.chunks(BATCH).enumerate() {
        batch.iter().try_for_each(&mut write)?;
        progress.report((index + 1) * BATCH, items.len()).map_err(io::Error::other)?;
    }
    Ok(())
}
