//! Writes meshes as STL, PLY and OBJ.

use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;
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
        write_each(out, &self.triangles, progress, |out, &triangle| {
            let normal = self.area_vector(triangle).try_normalize(0.0).unwrap_or_default();
            write_floats(out, normal.cast().into())?;
            for vertex in triangle {
                write_floats(out, self.vertices_mm[vertex as usize])?;
            }
            out.write_all(&[0; 2])
        })
    }

    fn write_ply(&self, out: &mut dyn Write, progress: &Progress) -> io::Result<()> {
        writeln!(out, "ply\nformat binary_little_endian 1.0\ncomment {COMMENT}")?;
        writeln!(out, "element vertex {}", self.vertices_mm.len())?;
        writeln!(out, "property float x\nproperty float y\nproperty float z")?;
        writeln!(out, "element face {}", self.triangles.len())?;
        writeln!(out, "property list uchar int vertex_indices\nend_header")?;
        write_each(out, &self.vertices_mm, &progress.stage(0, 2), |out, &vertex| {
            write_floats(out, vertex)
        })?;
        write_each(out, &self.triangles, &progress.stage(1, 2), |out, triangle| {
            out.write_all(&[3])?;
            out.write_all(triangle.map(u32::to_le_bytes).as_flattened())
        })
    }

    fn write_obj(&self, out: &mut dyn Write, progress: &Progress) -> io::Result<()> {
        writeln!(out, "# {COMMENT}")?;
        write_each(out, &self.vertices_mm, &progress.stage(0, 2), |out, [x, y, z]| {
            writeln!(out, "v {x} {y} {z}")
        })?;
        write_each(out, &self.triangles, &progress.stage(1, 2), |out, [a, b, c]| {
            writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1)
        })
    }
}

#[inline]
fn write_floats(out: &mut Vec<u8>, [x, y, z]: [f32; 3]) -> io::Result<()> {
    out.write_all([x.to_le_bytes(), y.to_le_bytes(), z.to_le_bytes()].as_flattened())
}

/// Encodes items on all threads, and writes them in order.
fn write_each<T: Sync>(
    out: &mut dyn Write,
    items: &[T],
    progress: &Progress,
    encode: impl Fn(&mut Vec<u8>, &T) -> io::Result<()> + Sync,
) -> io::Result<()> {
    const ITEMS_PER_TASK: usize = 1 << 12;
    const TASKS_PER_BATCH: usize = 16;
    let mut buffers = vec![Vec::new(); TASKS_PER_BATCH];
    let mut written = 0;
    for batch in items.chunks(ITEMS_PER_TASK * TASKS_PER_BATCH) {
        batch.par_chunks(ITEMS_PER_TASK).zip(&mut buffers).try_for_each(|(items, buffer)| {
            // Neighbours in `buffers` share a cache line, so each grows on its own thread's stack.
            let mut bytes = std::mem::take(buffer);
            items.iter().try_for_each(|item| encode(&mut bytes, item))?;
            *buffer = bytes;
            io::Result::Ok(())
        })?;
        for buffer in &mut buffers {
            out.write_all(buffer)?;
            buffer.clear();
        }
        written += batch.len();
        progress.report(written, items.len()).map_err(io::Error::other)?;
    }
    Ok(())
}
