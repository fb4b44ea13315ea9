//! One casting of rays: which pixels, from where, and into which textures.

use voxcarve_gl::{Gl, ImageFormat, Pass, Texture2d};
use voxcarve_volume::{Grid, VoxelBox};

use crate::overlay::OverlayTargets;
use crate::picture::{Tile, premultiplied};
use crate::programs::{Shader, Variant};
use crate::rect::Rect;
use crate::space::ShownSpace;
use crate::{Result, Scene, ViewSettings};

const FEW_PIXELS: u64 = 200_000;

/// The textures that rays write.
#[derive(Debug)]
pub(crate) struct Targets {
    pub colour: Texture2d,
    pub depth: Texture2d,
    /// The mean of the refining samples so far, or a reduced draft.
    mean: Texture2d,
    /// Only while the scene shows overlays.
    pub overlays: Option<OverlayTargets>,
}

impl Targets {
    pub fn new(gl: &Gl) -> Result<Self> {
        let target = |format| Texture2d::new(gl, format, [1; 2], None);
        Ok(Self {
            colour: target(ImageFormat::Rgba8)?,
            depth: target(ImageFormat::Rg32Ui)?,
            mean: target(ImageFormat::Rgba16F)?,
            overlays: None,
        })
    }

    /// Makes room for a picture of a scene.
    pub fn prepare(&mut self, scene: &Scene, size: [u32; 2]) -> Result<()> {
        for target in [&mut self.colour, &mut self.depth, &mut self.mean] {
            if target.size() != size {
                target.respecify(size, None)?;
            }
        }
        self.overlays.take_if(|overlays| overlays.scan_colour.size() != size);
        if scene.overlays.is_empty() {
            self.overlays = None;
        } else if self.overlays.is_none() {
            self.overlays = Some(OverlayTargets::new(&scene.gl, size)?);
        }
        Ok(())
    }

    /// Where the scan's rays leave their picture.
    fn scan_colour(&self) -> &Texture2d {
        self.overlays.as_ref().map_or(&self.colour, |overlays| &overlays.scan_colour)
    }
}

/// The kinds of pass that cast rays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cast {
    /// Trilinear, through the centre of each square of `reduction` pixels a side. Writes depth.
    Draft { reduction: u32 },
    /// One of `count` smooth samples.
    Sample { index: u32, count: u32 },
}

impl Cast {
    pub fn is_smooth(self) -> bool {
        matches!(self, Self::Sample { .. })
    }

    /// How many pixels along each axis get one ray.
    pub fn reduction(self) -> u32 {
        match self {
            Self::Draft { reduction } => reduction,
            Self::Sample { .. } => 1,
        }
    }
}

/// What is being drawn, and where to.
pub(crate) struct DrawCall<'a> {
    pub scene: &'a Scene,
    pub settings: &'a ViewSettings,
    pub tile: Tile,
    pub targets: &'a Targets,
    /// The ray caster that finds walls is still being compiled.
    pub omits_walls: bool,
}

impl DrawCall<'_> {
    /// The pixels of the tile whose rays may pass through a box.
    pub fn footprint(&self, voxels: &VoxelBox) -> Rect {
        let Tile { origin, size, picture_size } = self.tile;
        let in_tile = |corner| {
            let [x, y] = self.settings.camera.project(corner, picture_size)?;
            Some([x - f64::from(origin[0]), y - f64::from(origin[1])])
        };
        let corners = self.scene.grid().corners_mm(voxels);
        let pixels: Option<Vec<_>> = corners.into_iter().map(in_tile).collect();
        pixels.map_or(Rect::whole(size), |pixels| Rect::around(&pixels, 1.0, size))
    }

    /// Splits pixels into those that may show a wall and those that cannot. The shader that finds
    /// walls takes up to twice as long, even over a ray that meets none.
    pub fn parts_by_walls(&self, pixels: Rect) -> Vec<(Rect, bool)> {
        let shows_walls = !self.omits_walls && !self.settings.is_discrete();
        let walls = self.scene.walls.as_ref().filter(|_| shows_walls);
        let bounds = walls.map(|walls| walls.bounds).filter(|bounds| !bounds.is_empty());
        let walled = bounds.map_or(Rect::default(), |of| self.footprint(&of).intersection(pixels));
        // A brush's few pixels take a GPU longer in several parts than in one.
        if !self.scene.is_software && !walled.is_empty() && pixels.area() < FEW_PIXELS {
            return vec![(pixels, true)];
        }
        let plain = pixels.without(walled).map(|part| (part, false));
        [(walled, true)].into_iter().chain(plain).filter(|(part, _)| !part.is_empty()).collect()
    }

    /// Gives a pass the inputs of `ray.glsl` and `cast.comp`, and returns its work groups.
    pub fn bind(&self, pass: &Pass, cast: Cast, pixels: Rect) -> [u32; 3] {
        let Self { scene, settings, targets, .. } = self;
        ShownSpace::new(scene.grid(), &settings.hiding()).bind(pass);
        // On a CPU, refinement lets its several jittered samples make up for a longer step.
        let takes_long_steps = scene.is_software && cast.is_smooth() && settings.window().is_none();
        let step_voxels = settings.step_voxels * if takes_long_steps { 2.0 } else { 1.0 };
        // Overlays need to know how opaque the scan is, so they add the background.
        let background = if targets.overlays.is_some() { [0.0; 4] } else { settings.background };
        pass.image(0, targets.scan_colour(), 0)
            .image(1, &targets.depth, 0)
            .image(2, &targets.mean, 0)
            .set("step_voxels", step_voxels as f32)
            .set("background", premultiplied(background));
        self.bind_rays(pass, scene.grid(), cast, pixels)
    }

    /// Gives a pass the camera's rays in a grid's voxel coordinates, and returns its work groups.
    pub fn bind_rays(&self, pass: &Pass, grid: &Grid, cast: Cast, pixels: Rect) -> [u32; 3] {
        let Self { settings, tile, .. } = self;
        let camera = &settings.camera;
        let voxel_from_eye =
            grid.voxel_from_world().fixed_view::<3, 3>(0, 0) * camera.world_from_eye();
        let eye_voxel = grid.voxel_from_world().transform_point(&camera.eye_mm());
        let reduction = cast.reduction();
        // The shader takes a count of 0 for a draft.
        let (index, count) = match cast {
            Cast::Draft { .. } => (0, 0),
            Cast::Sample { index, count } => (index, count),
        };
        pass.set("voxel_from_eye", <[[f32; 3]; 3]>::from(voxel_from_eye.cast::<f32>()))
            .set("eye_voxel", <[f32; 3]>::from(eye_voxel.cast::<f32>()))
            .set("picture_centre", tile.picture_size.map(|edge| edge as f32 / 2.0))
            .set("tile_origin", tile.origin.map(|at| at as f32))
            .set("pixel_span", camera.pixel_span(tile.picture_size) as f32)
            .set("orthographic", camera.orthographic)
            .set("reduction", reduction as i32)
            .set("sample_index", index as i32)
            .set("sample_count", count as i32)
            .set("sample_offset", sample_offset(index, count));
        let rays = if reduction > 1 { pixels.reduced(reduction, tile.size) } else { pixels };
        rays.bind(pass)
    }

    pub fn enlarge(&self, reduction: u32, pixels: Rect) -> Result<()> {
        let program = self.scene.program(Shader::Enlarge, Variant::default())?;
        let pass = program.begin();
        pass.sample(5, &self.targets.mean)
            .image(0, self.targets.scan_colour(), 0)
            .set("reduction", reduction as i32);
        pixels.dispatch(&pass);
        Ok(())
    }
}

/// Where in its pixel a sample lies: a Hammersley point, for a count that is a power of two.
fn sample_offset(index: u32, count: u32) -> [f32; 2] {
    if count == 0 {
        return [0.0; 2];
    }
    // The ray's start follows the index, so the index is shuffled to keep the two independent.
    let place = index * 5 % count;
    let mirrored = place.reverse_bits() >> (32 - count.ilog2());
    [place, mirrored].map(|step| (step as f32 + 0.5) / count as f32 - 0.5)
}
