//! Casts rays through the overlays, after those through the scan, and blends the two pictures.

use voxcarve_gl::{Gl, ImageFormat, Pass, Texture2d};

use super::OverlayLayer;
use crate::Result;
use crate::draw_call::{Cast, DrawCall};
use crate::picture::premultiplied;
use crate::programs::{Shader, Variant};
use crate::rect::Rect;
use crate::space::ShownSpace;

/// What shows through the scan has mostly faded at this fraction of the scan's width.
const FADING_DEPTH: f64 = 0.3;

/// Surfaces that are this many of the scan's voxels apart count as coinciding.
const COINCIDING_VOXELS: f64 = 2.0;

/// The textures that a view needs only while it has overlays.
#[derive(Debug)]
pub(crate) struct OverlayTargets {
    /// The scan's picture, with no background.
    pub scan_colour: Texture2d,
    /// The overlays' picture: a draft, or the mean of the refining samples so far.
    mean: Texture2d,
    /// The colour and depth of the overlays so far, which each pass hands to the next.
    gathered: Texture2d,
}

impl OverlayTargets {
    pub fn new(gl: &Gl, size: [u32; 2]) -> Result<Self> {
        let target = |format| Texture2d::new(gl, format, size, None);
        Ok(Self {
            scan_colour: target(ImageFormat::Rgba8)?,
            mean: target(ImageFormat::Rgba16F)?,
            gathered: target(ImageFormat::Rg32Ui)?,
        })
    }
}

/// Finishes pixels that the scan's rays have just been cast for.
pub(crate) fn cast(
    call: &DrawCall,
    targets: &OverlayTargets,
    cast: Cast,
    pixels: Rect,
) -> Result<()> {
    let DrawCall { scene, settings, .. } = *call;
    let hiding = settings.hiding();
    let count = scene.overlays.shown().count();
    for (index, layer) in scene.overlays.shown().enumerate() {
        // The greatest of some label numbers means nothing, so those stay solid.
        let is_projected = settings.window().is_some() && !layer.style.colours_by_number;
        let shader = if is_projected { Shader::OverlayProjection } else { Shader::OverlaySurface };
        let compared = layer.compared_labels(scene);
        let variant = (layer.variant().define("OVERLAY"))
            .define_if("LABEL_DIFFERENCE", compared.is_some())
            .define_if("HOLLOWS", !hiding.hollows.is_empty())
            .define_if("SKIPPING", scene.optimisations.skipping);
        let program = scene.program(shader, variant)?;
        let pass = layer.begin(scene, &program);
        ShownSpace::of_overlay(&layer.grid, scene.grid(), &hiding).bind(&pass);
        if let Some(labels) = compared {
            pass.sample_volume(10, labels, &scene.nearest);
        }
        settings.lighting.bind(&pass);
        bind_depth_rules(&pass, call, layer);
        let groups = call.bind_rays(&pass, &layer.grid, cast, pixels);
        // A smooth surface is found between samples, so they can be further apart.
        let is_smooth = is_projected || layer.style.interpolates();
        let step_voxels = settings.step_voxels * if is_smooth { 2.0 } else { 1.0 };
        pass.sample(6, layer.ranges())
            .sample(9, layer.skip_field())
            .image(0, &targets.scan_colour, 0)
            .image(1, &call.targets.depth, 0)
            .image(2, &targets.mean, 0)
            .image(3, &targets.gathered, 0)
            .set("step_voxels", step_voxels as f32)
            .set("is_first", index == 0)
            .set("is_last", index + 1 == count)
            .dispatch(groups);
    }

    let blend = scene.program(Shader::OverlayBlend, Variant::default())?;
    pixels.dispatch(
        blend
            .begin()
            .sample(5, &targets.mean)
            .image(0, &call.targets.colour, 0)
            .image(1, &targets.scan_colour, 0)
            .set("reduction", cast.reduction() as i32)
            .set("background", premultiplied(settings.background)),
    );
    Ok(())
}

/// Says how the scan covers what lies behind its surface.
fn bind_depth_rules(pass: &Pass, call: &DrawCall, layer: &OverlayLayer) {
    let grid = call.scene.grid();
    let voxel_mm = (grid.voxel_ml() * 1000.0).cbrt();
    let width_mm = voxel_mm * (grid.voxel_count() as f64).cbrt();
    let near_mm = (COINCIDING_VOXELS * voxel_mm) as f32;
    // Where a label's surface is also the scan's or an edited label's, it is half covered.
    let covering_mm = if layer.is_labels() { [-near_mm, near_mm] } else { [0.0, near_mm] };
    pass.set("scan_has_surface", call.settings.window().is_none())
        .set("show_through", layer.style.show_through)
        .set("fading_mm", (FADING_DEPTH * width_mm) as f32)
        .set("covering_mm", covering_mm);
}
