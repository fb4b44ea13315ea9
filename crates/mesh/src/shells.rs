//! The separate closed surfaces of a mesh: one around each piece, and one inside each cavity.

use voxcarve_volume::{OutOfMemory, try_collect, try_zeros};

use crate::Mesh;

/// What a user wants to know of a mesh before printing it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figures {
    /// How many shells face outward.
    pub pieces: usize,
    /// How many shells face inward.
    pub cavities: usize,
    /// How many triangles it has.
    pub triangles: usize,
    /// The volume of the pieces, less that of the cavities.
    pub volume_ml: f64,
    /// The area, with that of the cavities.
    pub area_mm2: f64,
}

impl Figures {
    /// Such as "1 piece" or "12 pieces, 344 cavities".
    pub fn shells(&self) -> String {
        let pieces = match self.pieces {
            1 => "1 piece".to_owned(),
            count => format!("{count} pieces"),
        };
        match self.cavities {
            0 => pieces,
            1 => format!("{pieces}, 1 cavity"),
            count => format!("{pieces}, {count} cavities"),
        }
    }
}

struct Shells {
    /// For each vertex, the first vertex of its shell, which stands for the shell.
    firsts: Vec<u32>,
    /// What each shell encloses, at its first vertex. It is negative for a cavity.
    volumes_mm3: Vec<f64>,
}

impl Shells {
    /// By union-find, in which a vertex always points to an earlier one.
    fn of(mesh: &Mesh) -> Result<Self, OutOfMemory> {
        let mut firsts = try_collect(0..mesh.vertices_mm.len() as u32)?;
        for &[a, b, c] in &mesh.triangles {
            let roots = [root(&mut firsts, a), root(&mut firsts, b), root(&mut firsts, c)];
            let first = roots[0].min(roots[1]).min(roots[2]);
            roots.into_iter().for_each(|root| firsts[root as usize] = first);
        }
        for vertex in 0..firsts.len() {
            firsts[vertex] = firsts[firsts[vertex] as usize];
        }
        let mut volumes_mm3 = try_zeros::<f64>(firsts.len())?;
        for &triangle in &mesh.triangles {
            let first = firsts[triangle[0] as usize];
            volumes_mm3[first as usize] += mesh.cone_mm3(triangle, first);
        }
        Ok(Self { firsts, volumes_mm3 })
    }

    /// Each shell's first vertex and volume.
    fn volumes(&self) -> impl Iterator<Item = (u32, f64)> {
        let is_first = |&(vertex, _): &(u32, f64)| self.firsts[vertex as usize] == vertex;
        (0..).zip(self.volumes_mm3.iter().copied()).filter(is_first)
    }
}

#[inline]
fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        let grandparent = parents[parents[vertex as usize] as usize];
        parents[vertex as usize] = grandparent;
        vertex = grandparent;
    }
    vertex
}

impl Mesh {
    /// Counts its pieces and cavities, and measures it.
    pub fn figures(&self) -> Result<Figures, OutOfMemory> {
        let shells = Shells::of(self)?;
        let cavities = shells.volumes().filter(|&(_, mm3)| mm3 < 0.0).count();
        Ok(Figures {
            pieces: shells.volumes().count() - cavities,
            cavities,
            triangles: self.triangles.len(),
            volume_ml: shells.volumes().map(|(_, mm3)| mm3).sum::<f64>() / 1000.0,
            area_mm2: self.area_mm2(),
        })
    }

    /// Keeps the one shell that encloses most. That is the largest piece with its cavities filled.
    pub(crate) fn make_solid(&mut self) -> Result<(), OutOfMemory> {
        let shells = Shells::of(self)?;
        if let Some((largest, _)) = shells.volumes().max_by(|a, b| a.1.total_cmp(&b.1)) {
            self.triangles.retain(|triangle| shells.firsts[triangle[0] as usize] == largest);
        }
        self.drop_unused_vertices()
    }
}
