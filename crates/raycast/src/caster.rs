//! Keeps what rays need up to date, and casts them.

use std::rc::Rc;

use voxcarve_gl::{ComputeProgram, Gl, ImageFormat, Pass, Texture2d};
use voxcarve_volume::{Grid, VoxelBox};

use crate::blockers::Blockers;
use crate::change_log::Revision;
use crate::material::{self, Material};
use crate::picture::{Tile, premultiplied};
use crate::programs::{Shader, Variant};
use crate::rect::Rect;
use crate::skip_field::SkipField;
use crate::space::ShownSpace;
use crate::{Lighting, Mode, Result, Scene, ViewSettings, walls};

/// The opacity at which a ray stops early.
const OPAQUE_ENOUGH: f32 = 0.99;

/// The textures that rays write.
#[derive(Debug)]
pub(crate) struct Targets {
    pub colour: Texture2d,
    pub depth: Texture2d,
    /// The mean of the refining samples so far, or a reduced draft.
    mean: Texture2d,
}

impl Targets {
    pub fn new(gl: &Gl) -> Result<Self> {
        let target = |format| Texture2d::new(gl, format, [1; 2], None);
        Ok(Self {
            colour: target(ImageFormat::Rgba8)?,
            depth: target(ImageFormat::Rg32Ui)?,
            mean: target(ImageFormat::Rgba16F)?,
        })
    }

    pub fn resize(&mut self, size: [u32; 2]) -> Result<()> {
        for target in [&mut self.colour, &mut self.depth, &mut self.mean] {
            if target.size() != size {
                target.respecify(size, None)?;
            }
        }
        Ok(())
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
    /// How many pixels along each axis get one ray.
    fn reduction(self) -> u32 {
        match self {
            Self::Draft { reduction } => reduction,
            Self::Sample { .. } => 1,
        }
    }
}

/// What the composite and isosurface modes compute ahead of their rays, and keep between draws.
#[derive(Debug)]
struct CompositeCache {
    material: Material,
    skip_field: SkipField,
    /// Only while occlusion or shadows are on.
    blockers: Option<Blockers>,
    /// What showed when the blockers were made.
    space: ShownSpace,
    /// The state of the scene that all of this shows.
    revision: Revision,
}

#[derive(Debug, Default)]
pub(crate) struct Caster {
    cache: Option<CompositeCache>,
}

impl Caster {
    /// Brings the caches up to date with the scene and the settings. Call it before casting.
    pub fn prepare(&mut self, scene: &mut Scene, settings: &ViewSettings) -> Result<()> {
        scene.refresh_label_table()?;
        scene.refresh_ranges()?;
        if settings.window().is_some() {
            return Ok(());
        }
        // The cache is taken out, so that a failure cannot leave a half-updated one behind.
        let cache = self.cache.take();
        let changed = cache.as_ref().and_then(|cache| scene.changes.since(cache.revision));
        let mut cache = match cache {
            Some(cache) if changed.is_some() => cache,
            _ => CompositeCache::new(scene, settings)?,
        };
        cache.refresh(scene, settings, changed.unwrap_or(scene.grid().bounds()))?;
        self.cache = Some(cache);
        Ok(())
    }

    /// The voxels that must be redrawn at once after a change. Distant shadows can wait.
    pub fn affected(&self, grid: &Grid, changed: &VoxelBox) -> VoxelBox {
        // A spline or a gradient reads two voxels away.
        let sampled = changed.grown([2; 3], grid.dims());
        match self.cache.as_ref().and_then(|cache| cache.blockers.as_ref()) {
            Some(blockers) => sampled.grown(blockers.near_reach(grid), grid.dims()),
            None => sampled,
        }
    }

    /// The voxels whose look may follow a change, at the latest once the view is at rest.
    pub fn influenced(scene: &Scene, changed: &VoxelBox) -> VoxelBox {
        let reach = if scene.finds_walls() { walls::REACH_VOXELS } else { 2 };
        changed.grown([reach; 3], scene.grid().dims())
    }

    pub fn cast(&self, call: &DrawCall, cast: Cast, pixels: Rect) -> Result<()> {
        let DrawCall { scene, settings, .. } = call;
        let program = program_for(scene, settings, cast)?;
        if let Some(window) = settings.window() {
            let pass = scene.begin(&program, window.fraction_from_value());
            pass.sample(8, &scene.colour_maps)
                .sample(6, scene.scan_ranges())
                .set("colour_map", settings.projection.colour_map as i32);
            call.dispatch(&pass, cast, pixels);
        } else if let Some(cache) = &self.cache {
            call.dispatch(&cache.begin(call, &program), cast, pixels);
        }
        if cast.reduction() > 1 {
            call.enlarge(cast.reduction(), pixels)?;
        }
        Ok(())
    }
}

fn program_for(scene: &Scene, settings: &ViewSettings, cast: Cast) -> Result<Rc<ComputeProgram>> {
    let has_hollows = !settings.hiding().hollows.is_empty();
    let variant = material::variant(scene, settings).define_if("HOLLOWS", has_hollows);
    match settings.mode {
        Mode::Mip => scene.program(Shader::Projection, variant),
        Mode::Minip => scene.program(Shader::Projection, variant.define("MINIMUM")),
        Mode::Average => scene.program(Shader::Projection, variant.define("AVERAGE")),
        Mode::Composite | Mode::Iso => {
            let variant = variant
                .define_if("SMOOTH", matches!(cast, Cast::Sample { .. }))
                .define_if("SOFTWARE", scene.is_software)
                .define_if("SLICE_FACES", settings.faces.is_some() && !settings.is_discrete())
                .define_if("CONES", settings.traces_cones());
            scene.program(Shader::Composite, variant)
        }
    }
}

impl CompositeCache {
    /// A cache whose textures are not filled yet.
    fn new(scene: &Scene, settings: &ViewSettings) -> Result<Self> {
        Ok(Self {
            material: Material::new(&scene.gl, settings)?,
            skip_field: SkipField::new(scene)?,
            blockers: None,
            space: ShownSpace::default(),
            revision: scene.changes.now(),
        })
    }

    /// Recomputes what depends on the changed voxels, or on settings that differ from last time.
    fn refresh(&mut self, scene: &Scene, settings: &ViewSettings, changed: VoxelBox) -> Result<()> {
        let whole = scene.grid().bounds();
        let mut stale = changed;
        if !self.material.matches(settings) {
            self.material = Material::new(&scene.gl, settings)?;
            stale = whole;
        }
        if !stale.is_empty() {
            self.skip_field.refresh(scene, &self.material, &stale)?;
        }

        let space = ShownSpace::new(scene.grid(), &settings.hiding());
        if self.space != space {
            self.space = space;
            stale = whole;
        }
        if !settings.traces_cones() {
            self.blockers = None;
        } else if self.blockers.is_none() {
            self.blockers = Some(Blockers::new(scene)?);
            stale = whole;
        }
        if let Some(blockers) = &self.blockers
            && !stale.is_empty()
        {
            let variant = material::variant(scene, settings);
            blockers.refresh(
                scene,
                variant,
                &self.material,
                &self.skip_field,
                &self.space,
                &stale,
            )?;
        }
        self.revision = scene.changes.now();
        Ok(())
    }

    /// Starts a pass with the inputs of `composite.glsl` and `lighting.glsl`.
    fn begin<'p>(&self, call: &DrawCall, program: &'p ComputeProgram) -> Pass<'p> {
        let lighting = &call.settings.lighting;
        let Lighting { ambient, diffuse, specular, shininess, .. } = *lighting;
        let stops_early = call.scene.optimisations.early_termination;
        let pass = self.material.begin(call.scene, program);
        pass.sample(6, self.skip_field.texture())
            .set("opaque_enough", if stops_early { OPAQUE_ENOUGH } else { 2.0 })
            .set("iso_colour", call.settings.iso.colour)
            .set("shading", lighting.shading)
            .set("phong", [ambient, diffuse, specular, shininess])
            .set("towards_light", lighting.towards_light())
            .set("occlusion", lighting.occlusion)
            .set("shadows", lighting.shadows);
        if let Some(blockers) = &self.blockers {
            blockers.bind(&pass);
        }
        if let Some(faces) = &call.settings.faces {
            faces.bind(&pass, call.scene);
        }
        pass
    }
}

/// What is being drawn, and where to.
pub(crate) struct DrawCall<'a> {
    pub scene: &'a Scene,
    pub settings: &'a ViewSettings,
    pub tile: Tile,
    pub targets: &'a Targets,
}

impl DrawCall<'_> {
    /// Gives a pass the inputs of `ray.glsl` and `cast.comp`, and runs it.
    fn dispatch(&self, pass: &Pass, cast: Cast, pixels: Rect) {
        let Self { settings, tile, targets, .. } = self;
        let grid = self.scene.grid();
        let camera = &settings.camera;
        let voxel_from_eye =
            grid.voxel_from_world().fixed_view::<3, 3>(0, 0) * camera.world_from_eye();
        let eye_voxel = grid.voxel_from_world().transform_point(&camera.eye_mm());
        ShownSpace::new(grid, &settings.hiding()).bind(pass);
        let reduction = cast.reduction();
        // The shader takes a count of 0 for a draft.
        let (index, count) = match cast {
            Cast::Draft { .. } => (0, 0),
            Cast::Sample { index, count } => (index, count),
        };
        // On a CPU, refinement lets its several jittered samples make up for a longer step.
        let takes_long_steps = self.scene.is_software && count > 0 && settings.window().is_none();
        let step_voxels = settings.step_voxels * if takes_long_steps { 2.0 } else { 1.0 };
        pass.image(0, &targets.colour, 0)
            .image(1, &targets.depth, 0)
            .image(2, &targets.mean, 0)
            .set("voxel_from_eye", <[[f32; 3]; 3]>::from(voxel_from_eye.cast::<f32>()))
            .set("eye_voxel", <[f32; 3]>::from(eye_voxel.cast::<f32>()))
            .set("picture_centre", tile.picture_size.map(|edge| edge as f32 / 2.0))
            .set("tile_origin", tile.origin.map(|at| at as f32))
            .set("pixel_span", camera.pixel_span(tile.picture_size) as f32)
            .set("orthographic", camera.orthographic)
            .set("step_voxels", step_voxels as f32)
            .set("background", premultiplied(settings.background))
            .set("reduction", reduction as i32)
            .set("sample_index", index as i32)
            .set("sample_count", count as i32)
            .set("sample_offset", sample_offset(index, count));
        let rays = if reduction > 1 { pixels.reduced(reduction, tile.size) } else { pixels };
        rays.dispatch(pass);
    }

    fn enlarge(&self, reduction: u32, pixels: Rect) -> Result<()> {
        let program = self.scene.program(Shader::Enlarge, Variant::default())?;
        let pass = program.begin();
        pass.sample(5, &self.targets.mean)
            .image(0, &self.targets.colour, 0)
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
