//! Keeps what rays need up to date, and casts them.

use voxcarve_gl::{ComputeProgram, Gl, ImageFormat, Pass, Texture2d};
use voxcarve_volume::{Grid, VoxelBox};

use crate::blockers::Blockers;
use crate::change_log::Revision;
use crate::material::{self, Material};
use crate::picture::{Tile, premultiplied};
use crate::programs::{Shader, Variant};
use crate::rect::Rect;
use crate::skip_field::SkipField;
use crate::{Lighting, Mode, Result, Scene, ViewSettings, clipping};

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

/// One ray for each pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cast {
    /// Trilinear, through the centre of each square of `reduction` pixels a side. Writes depth.
    Draft { reduction: u32 },
    /// One of `count` smooth samples.
    Sample { index: u32, count: u32 },
}

/// What the composite and isosurface modes derive from the scene.
#[derive(Debug)]
struct Matter {
    material: Material,
    skip_field: SkipField,
    blockers: Option<Blockers>,
    planes: Vec<[f32; 4]>,
    revision: Revision,
}

#[derive(Debug, Default)]
pub(crate) struct Caster {
    matter: Option<Matter>,
}

impl Caster {
    /// Catches up with the scene and the settings. Call it before casting with them.
    pub fn prepare(&mut self, scene: &mut Scene, settings: &ViewSettings) -> Result<()> {
        scene.refresh_label_table()?;
        scene.refresh_ranges()?;
        if settings.window().is_some() {
            return Ok(());
        }
        let whole = scene.grid().bounds();
        let planes = clipping::planes(scene.grid(), settings.clip, settings.crop);
        let kept = self
            .matter
            .take()
            .and_then(|matter| Some((scene.changes.since(matter.revision)?, matter)));
        let (mut changed, mut matter) = match kept {
            Some(kept) => kept,
            None => {
                let (material, skip_field) =
                    (Material::new(&scene.gl, settings)?, SkipField::new(scene)?);
                let revision = scene.changes.now();
                (
                    whole,
                    Matter { material, skip_field, blockers: None, planes: Vec::new(), revision },
                )
            }
        };
        if !matter.material.suits(settings) {
            (matter.material, changed) = (Material::new(&scene.gl, settings)?, whole);
        }
        if !changed.is_empty() {
            matter.skip_field.refresh(scene, &matter.material, &changed)?;
        }
        if matter.planes != planes {
            (matter.planes, changed) = (planes, whole);
        }
        if !settings.traces_cones() {
            matter.blockers = None;
        } else if matter.blockers.is_none() {
            (matter.blockers, changed) = (Some(Blockers::new(scene)?), whole);
        }
        if let Some(blockers) = matter.blockers.as_ref().filter(|_| !changed.is_empty()) {
            blockers.refresh(
                scene,
                material::variant(scene, settings),
                &matter.material,
                &matter.skip_field,
                &matter.planes,
                &changed,
            )?;
        }
        matter.revision = scene.changes.now();
        self.matter = Some(matter);
        Ok(())
    }

    /// The voxels whose look a change to `changed` alters at once.
    pub fn affected(&self, grid: &Grid, changed: &VoxelBox) -> VoxelBox {
        // A spline or a gradient reads two voxels away.
        let sampled = changed.grown([2; 3], grid.dims());
        let blockers = self.matter.as_ref().and_then(|matter| matter.blockers.as_ref());
        blockers.map_or(sampled, |blockers| sampled.grown(blockers.near_reach(grid), grid.dims()))
    }

    pub fn cast(&self, frame: &Frame, cast: Cast, pixels: Rect) -> Result<()> {
        let Frame { scene, settings, .. } = frame;
        let (shader, variant) = shader_for(scene, settings, matches!(cast, Cast::Sample { .. }));
        let program = scene.program(shader, variant)?;
        if let Some(window) = settings.window() {
            let pass = scene.begin(&program, window.share_from_value());
            pass.sample(5, &scene.colour_maps)
                .sample(6, scene.scan_ranges())
                .set("colour_map", settings.projection.colour_map as i32);
            frame.dispatch(&pass, cast, pixels);
        } else if let Some(matter) = &self.matter {
            frame.dispatch(&matter.begin(frame, &program), cast, pixels);
        }
        match cast {
            Cast::Draft { reduction } if reduction > 1 => frame.enlarge(reduction, pixels),
            _ => Ok(()),
        }
    }
}

fn shader_for(scene: &Scene, settings: &ViewSettings, smooth: bool) -> (Shader, Variant) {
    let variant = material::variant(scene, settings);
    match settings.mode {
        Mode::Mip => (Shader::Projection, variant),
        Mode::Minip => (Shader::Projection, variant.with("MINIMUM", true)),
        Mode::Average => (Shader::Projection, variant.with("AVERAGE", true)),
        Mode::Composite | Mode::Iso => (
            Shader::Composite,
            variant
                .with("SMOOTH", smooth)
                .with("SOFTWARE", scene.software)
                .with("CONES", settings.traces_cones()),
        ),
    }
}

impl Matter {
    /// Starts a pass with the inputs of `composite.glsl` and `lighting.glsl`.
    fn begin<'p>(&self, frame: &Frame, program: &'p ComputeProgram) -> Pass<'p> {
        let lighting = &frame.settings.lighting;
        let Lighting { ambient, diffuse, specular, shininess, .. } = *lighting;
        let stops_early = frame.scene.optimisations.early_termination;
        let pass = self.material.begin(frame.scene, program);
        pass.sample(6, self.skip_field.texture())
            .set("opaque_enough", if stops_early { OPAQUE_ENOUGH } else { 2.0 })
            .set("iso_colour", frame.settings.iso.colour)
            .set("shading", lighting.shading)
            .set("finish", [ambient, diffuse, specular, shininess])
            .set("towards_light", lighting.towards_light())
            .set("occlusion", lighting.occlusion)
            .set("shadows", lighting.shadows);
        if let Some(blockers) = &self.blockers {
            blockers.bind(&pass);
        }
        pass
    }
}

/// What is being drawn, and where to.
pub(crate) struct Frame<'a> {
    pub scene: &'a Scene,
    pub settings: &'a ViewSettings,
    pub tile: Tile,
    pub targets: &'a Targets,
}

impl Frame<'_> {
    /// Gives a pass the inputs of `ray.glsl` and `cast.comp`, and runs it.
    fn dispatch(&self, pass: &Pass, cast: Cast, pixels: Rect) {
        let Self { settings, tile, targets, .. } = self;
        let (grid, camera) = (self.scene.grid(), &settings.camera);
        let voxel_from_eye =
            grid.voxel_from_world().fixed_view::<3, 3>(0, 0) * camera.world_from_eye();
        let eye_voxel = grid.voxel_from_world().transform_point(&camera.eye_mm());
        let planes = clipping::planes(grid, settings.clip, settings.crop);
        let (reduction, index, count) = match cast {
            Cast::Draft { reduction } => (reduction, 0, 0),
            Cast::Sample { index, count } => (1, index, count),
        };
        // On a CPU, refinement lets its several jittered samples make up for a longer step.
        let sparing = self.scene.software && count > 0 && settings.window().is_none();
        let step_voxels = settings.step_voxels * if sparing { 2.0 } else { 1.0 };
        pass.image(0, &targets.colour, 0)
            .image(1, &targets.depth, 0)
            .image(2, &targets.mean, 0)
            .set("planes", &planes[..])
            .set("plane_count", planes.len() as i32)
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
        if reduction > 1 { pixels.reduced(reduction, tile.size) } else { pixels }.dispatch(pass);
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
