//! The passes that draw a slice: the scan, each overlay, and the labels on top.

use voxcarve_gl::{Pass, Texture2d};
use voxcarve_volume::Grid;

use crate::overlay::OverlayLayer;
use crate::picture::{Tile, premultiplied};
use crate::programs::{Shader, Variant};
use crate::rect::Rect;
use crate::slab::SlabSteps;
use crate::{Result, Sampling, Scene, Slab, SlabMode, SlicePlane, SliceStyle};

/// A slab is drawn in bands of about this many samples, so that no dispatch meets a watchdog.
const SAMPLES_PER_DISPATCH: u64 = 50_000_000;

pub(crate) struct SlicePasses<'a> {
    pub scene: &'a Scene,
    pub plane: &'a SlicePlane,
    pub style: &'a SliceStyle,
    pub tile: Tile,
    pub target: &'a Texture2d,
    pub pixels: Rect,
}

impl SlicePasses<'_> {
    pub fn run(&self) -> Result<()> {
        let scene = self.scene;
        let slab = self.style.slab.filter(|_| !self.style.colours_by_number);
        if scene.overlays.is_empty() {
            return self.draw_scan(scene.variant(), slab);
        }
        self.draw_scan(scene.scan_variant(), slab)?;
        scene.overlays.shown().try_for_each(|layer| self.draw_overlay(layer))?;
        if scene.variant() != scene.scan_variant() {
            self.draw_scan(scene.variant().define("ON_TOP"), None)?;
        }
        Ok(())
    }

    fn draw_scan(&self, variant: Variant, slab: Option<Slab>) -> Result<()> {
        let Self { scene, style, .. } = *self;
        let program = scene.program(Shader::Slice, variant.define_if("SLAB", slab.is_some()))?;
        let pass = scene.begin(&program, style.window.fraction_from_value());
        pass.sample(8, &scene.colour_maps)
            .set("colour_map", style.colour_map as i32)
            .set("by_number", style.colours_by_number)
            .set("interpolate", style.sampling == Sampling::Linear)
            .set("background", premultiplied(style.background));
        self.dispatch(&pass, scene.grid(), slab);
        Ok(())
    }

    fn draw_overlay(&self, layer: &OverlayLayer) -> Result<()> {
        let scene = self.scene;
        let slab = self.style.slab.filter(|_| !layer.style.colours_by_number);
        let variant = layer.variant().define_if("SLAB", slab.is_some());
        let program = scene.program(Shader::OverlaySlice, variant)?;
        let pass = layer.begin(scene, &program);
        pass.set("scan_voxel_from_pixel", self.voxel_from_pixel(scene.grid()))
            .set("scan_dims", scene.grid().dims().map(|edge| edge as i32));
        self.dispatch(&pass, &layer.grid, slab);
        Ok(())
    }

    fn voxel_from_pixel(&self, grid: &Grid) -> [[f32; 3]; 3] {
        self.plane.voxel_from_pixel(grid, self.tile.picture_size).cast::<f32>().into()
    }

    /// Gives a pass that samples a grid the inputs of `plane.glsl` and `slab.glsl`, and runs it.
    fn dispatch(&self, pass: &Pass, grid: &Grid, slab: Option<Slab>) {
        let style = self.style;
        pass.image(0, self.target, 0)
            .set("voxel_from_pixel", self.voxel_from_pixel(grid))
            .set("tile_origin", self.tile.origin.map(|at| at as f32))
            .set("label_fill", if style.fills_labels { style.label_opacity } else { 0.0 })
            .set("label_outline", style.outlines_labels);
        let Some(slab) = slab else { return self.pixels.dispatch(pass) };

        let steps = SlabSteps::new(&slab, self.plane, [self.scene.grid(), grid]);
        pass.set("slab_step", steps.in_voxels(grid))
            .set("scan_slab_step", steps.in_voxels(self.scene.grid()))
            .set("slab_reach", steps.reach)
            .set("takes_minimum", slab.mode == SlabMode::Minimum)
            .set("takes_mean", slab.mode == SlabMode::Mean);
        let samples_per_row = u64::from(self.pixels.size()[0]) * (2 * steps.reach as u64 + 1);
        let rows = (SAMPLES_PER_DISPATCH / samples_per_row).max(1) as u32;
        let mut rest = self.pixels;
        while !rest.is_empty() {
            rest.take_rows(rows.next_multiple_of(8)).dispatch(pass);
        }
    }
}
