//! Picking from the depth image that `cast.comp` writes.

use std::array::from_fn;
use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use nalgebra::{Point3, Vector3};
use voxcarve_gl::Texture2d;

use crate::{Camera, Result};

const TEXEL_BYTES: usize = 8;

/// Depths from this up stand for a ray that met nothing.
const NO_DEPTH: f32 = 1e38;

/// A frozen image is read back in squares of this many pixels a side.
const PATCH_EDGE: u32 = 128;

/// The place that a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The visible surface, or in a projection the extreme value.
    pub position_mm: Point3<f64>,
    /// The surface's unit normal, on the side of the eye.
    pub normal: Vector3<f64>,
    /// The distance from the plane of the eye.
    pub depth_mm: f64,
}

/// The camera and size that a depth image was cast with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Viewpoint {
    pub camera: Camera,
    pub size: [u32; 2],
}

impl Viewpoint {
    pub fn pick(&self, depths: &Texture2d, pixel: [f64; 2]) -> Result<Option<Hit>> {
        let Some(texel) = self.texel(pixel) else { return Ok(None) };
        Ok(self.hit(pixel, &depths.read(texel, [1; 2])?))
    }

    fn texel(&self, pixel: [f64; 2]) -> Option<[u32; 2]> {
        let inside = (0..2).all(|axis| (0.0..f64::from(self.size[axis])).contains(&pixel[axis]));
        inside.then(|| pixel.map(|at| at as u32))
    }

    fn hit(&self, pixel: [f64; 2], texel: &[u8]) -> Option<Hit> {
        let [depth, normal]: [u32; 2] = bytemuck::pod_read_unaligned(&texel[..TEXEL_BYTES]);
        let depth = f32::from_bits(depth);
        if depth.is_nan() || depth >= NO_DEPTH {
            return None;
        }
        let depth_mm = f64::from(depth);
        let normal = Vector3::from_fn(|axis, _| f64::from(normal.to_le_bytes()[axis] as i8));
        let (origin, direction) = self.camera.ray(pixel, self.size);
        let world_from_eye = self.camera.world_from_eye();
        Some(Hit {
            position_mm: origin - direction * depth_mm / direction.dot(&world_from_eye.column(2)),
            normal: (world_from_eye * normal).try_normalize(0.0).unwrap_or(-direction),
            depth_mm,
        })
    }
}

/// A copy of a view's depth image, which later edits and camera moves do not change.
#[derive(Debug)]
pub struct FrozenDepth {
    depths: Texture2d,
    viewpoint: Option<Viewpoint>,
    patches: RefCell<HashMap<[u32; 2], Vec<u8>>>,
}

impl FrozenDepth {
    pub(crate) fn new(depths: Texture2d, viewpoint: Option<Viewpoint>) -> Self {
        Self { depths, viewpoint, patches: RefCell::default() }
    }

    /// The surface that a pixel showed. Only the first pick in a neighbourhood waits for the GPU.
    pub fn pick(&self, pixel: [f64; 2]) -> Result<Option<Hit>> {
        let Some(viewpoint) = self.viewpoint else { return Ok(None) };
        let Some(texel) = viewpoint.texel(pixel) else { return Ok(None) };
        let origin = texel.map(|at| at - at % PATCH_EDGE);
        let size = from_fn(|axis| PATCH_EDGE.min(viewpoint.size[axis] - origin[axis]));
        let mut patches = self.patches.borrow_mut();
        let patch = match patches.entry(origin) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.depths.read(origin, size)?),
        };
        let offset = (texel[1] - origin[1]) * size[0] + texel[0] - origin[0];
        Ok(viewpoint.hit(pixel, &patch[offset as usize * TEXEL_BYTES..]))
    }
}
