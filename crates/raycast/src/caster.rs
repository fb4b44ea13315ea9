//! Keeps what rays need up to date, and casts them.

use voxcarve_gl::{ComputeProgram, Pass};
use voxcarve_volume::{Grid, VoxelBox};

use crate::blockers::Blockers;
use crate::change_log::Revision;
use crate::draw_call::{Cast, DrawCall};
use crate::material::{self, Material};
use crate::programs::Shader;
use crate::ray_programs::{CompositeKind, projection_variant};
use crate::rect::Rect;
use crate::skip_field::SkipField;
use crate::space::ShownSpace;
use crate::{Result, Scene, ViewSettings, overlay, walls};

/// The opacity at which a ray stops early.
const OPAQUE_ENOUGH: f32 = 0.99;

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
        scene.refresh_overlays()?;
        if settings.window().is_some() {
            return Ok(());
        }
        // The cache is taken out, so that a failure cannot leave a half-updated one behind.
        let cache = self.cache.take();
        let changed = cache.as_ref().and_then(|cache| scene.changes.in_scan_since(cache.revision));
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
        let reach = if scene.walls.is_some() { walls::REACH_VOXELS } else { 2 };
        changed.grown([reach; 3], scene.grid().dims())
    }

    pub fn cast(&self, call: &DrawCall, cast: Cast, pixels: Rect) -> Result<()> {
        let DrawCall { scene, settings, .. } = call;
        if let Some(window) = settings.window() {
            let program = scene.program(Shader::Projection, projection_variant(scene, settings))?;
            let pass = scene.begin(&program, window.fraction_from_value());
            pass.sample(8, &scene.colour_maps)
                .sample(6, scene.scan_ranges())
                .set("colour_map", settings.projection.colour_map as i32);
            pass.dispatch(call.bind(&pass, cast, pixels));
        } else if let Some(cache) = &self.cache {
            let parts = call.parts_by_walls(pixels);
            for (index, &(part, finds_walls)) in parts.iter().enumerate() {
                let kind = CompositeKind { is_smooth: cast.is_smooth(), finds_walls };
                let program = scene.program(Shader::Composite, kind.variant(scene, settings))?;
                let pass = cache.begin(call, &program);
                let groups = call.bind(&pass, cast, part);
                // The parts run side by side, and the last waits for all.
                if index + 1 < parts.len() { pass.start(groups) } else { pass.dispatch(groups) }
            }
        }
        if cast.reduction() > 1 {
            call.enlarge(cast.reduction(), pixels)?;
        }
        match &call.targets.overlays {
            Some(targets) => overlay::cast(call, targets, cast, pixels),
            None => Ok(()),
        }
    }
}

impl CompositeCache {
    /// A cache whose textures are not filled yet.
    fn new(scene: &Scene, settings: &ViewSettings) -> Result<Self> {
        Ok(Self {
            material: Material::new(&scene.gl, settings)?,
            skip_field: SkipField::new(&scene.gl, scene.grid())?,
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
        let stops_early = call.scene.optimisations.early_termination;
        let pass = self.material.begin(call.scene, program);
        pass.sample(6, self.skip_field.texture())
            .set("opaque_enough", if stops_early { OPAQUE_ENOUGH } else { 2.0 })
            .set("iso_colour", call.settings.iso.colour);
        call.settings.lighting.bind(&pass);
        if let Some(blockers) = &self.blockers {
            blockers.bind(&pass);
        }
        if let Some(faces) = &call.settings.faces {
            faces.bind(&pass, call.scene);
        }
        pass
    }
}
