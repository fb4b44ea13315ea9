//! One overlay's texture and look, in the form that `overlay.glsl` reads.

use voxcarve_gl::{ComputeProgram, Gl, Pass, Texture2d, Texture3d, TextureFormat, WorkTexture};
use voxcarve_volume::{Grid, Scaling};

use super::{LabelTexture, OverlayStyle, OverlayTexture};
use crate::cells::{self, CellRanges, cells_reading};
use crate::programs::{Shader, Variant};
use crate::scene::{bind_grid, borrow, chained, format_variant, require_valid_scaling};
use crate::skip_field::SkipField;
use crate::{Result, Scene};

/// An integer texture gives its values back a little off, by less than this many stored units.
const ROUNDING_SLACK: f64 = 0.03;

/// The labels that are edited must show through those of other layers.
const LABEL_LAYER_OPACITY: f32 = 0.6;

#[derive(Debug)]
pub(crate) struct OverlayLayer {
    pub grid: Grid,
    pub style: OverlayStyle,
    texture: Texture3d,
    value_from_sample: Scaling,
    /// How far a sampled value may be from the voxel's own.
    rounding: f64,
    /// The look of each label, if it is a label layer.
    label_table: Option<Texture2d>,
    ranges: CellRanges,
    skip_field: SkipField,
    is_skip_field_stale: bool,
}

impl OverlayLayer {
    pub fn of_volume(gl: &Gl, overlay: &OverlayTexture) -> Result<Self> {
        let OverlayTexture { name, grid, encoding, scaling, style } = *overlay;
        style.validate()?;
        require_valid_scaling(scaling)?;
        let texture = borrow(gl, "overlay's", name, &grid, TextureFormat::of(encoding))?;
        let is_exact = texture.format() == TextureFormat::R32F;
        Ok(Self {
            value_from_sample: chained(encoding.stored_from_sample(), scaling),
            rounding: if is_exact { 0.0 } else { ROUNDING_SLACK * scaling.slope.abs() },
            ..Self::new(texture, grid, style)?
        })
    }

    pub fn of_labels(scene: &Scene, labels: &LabelTexture) -> Result<Self> {
        let grid = *scene.grid();
        let texture = borrow(&scene.gl, "label", labels.name, &grid, TextureFormat::R16Ui)?;
        // The scan hides these labels as it does those that are edited.
        let style = OverlayStyle {
            colours_by_number: true,
            opacity: LABEL_LAYER_OPACITY,
            show_through: 0.0,
            ..Default::default()
        };
        let label_table = Some(labels.styles.texture(&scene.gl)?);
        Ok(Self { label_table, ..Self::new(texture, grid, style)? })
    }

    fn new(texture: Texture3d, grid: Grid, style: OverlayStyle) -> Result<Self> {
        Ok(Self {
            grid,
            style,
            value_from_sample: Scaling::IDENTITY,
            rounding: 0.0,
            label_table: None,
            ranges: CellRanges::new(texture.gl(), &grid)?,
            skip_field: SkipField::new(texture.gl(), &grid)?,
            is_skip_field_stale: true,
            texture,
        })
    }

    pub fn is_shown(&self) -> bool {
        self.style.is_shown && self.style.opacity > 0.0
    }

    pub fn is_labels(&self) -> bool {
        self.label_table.is_some()
    }

    /// Returns whether the style is a new one.
    pub fn restyle(&mut self, style: &OverlayStyle) -> bool {
        let before = std::mem::replace(&mut self.style, *style);
        self.is_skip_field_stale |= before.range[0] != style.range[0]
            || before.negative_colour_map.is_some() != style.negative_colour_map.is_some();
        before != *style
    }

    pub fn variant(&self) -> Variant {
        format_variant(self.texture.format()).define_if("LABELS", self.is_labels())
    }

    /// The edited labels, if this is the layer that they are compared with.
    pub fn compared_labels<'s>(&self, scene: &'s Scene) -> Option<&'s Texture3d> {
        scene.labels_compared_with(&self.texture)
    }

    pub fn ranges(&self) -> &WorkTexture<3> {
        &self.ranges.texture
    }

    pub fn skip_field(&self) -> &WorkTexture<3> {
        self.skip_field.texture()
    }

    /// The least sampled value that shows.
    fn threshold(&self) -> f32 {
        match self.style.range[0] {
            // Most overlays are 0 where they are empty, so 0 itself must not show.
            0.0 => (self.rounding as f32).max(f32::MIN_POSITIVE),
            // Scaling in floats may leave a voxel that is at the threshold just below it.
            least => in_float_range(least - self.rounding - least.abs() * f64::from(f32::EPSILON)),
        }
    }

    /// Starts a pass with the inputs of `scan.glsl`, `labels.glsl` and `overlay.glsl`.
    pub fn begin<'p>(&self, scene: &Scene, program: &'p ComputeProgram) -> Pass<'p> {
        let style = &self.style;
        let pair = |Scaling { slope, intercept }| [slope, intercept].map(in_float_range);
        let pass = program.begin();
        let sampler = if style.interpolates() { &scene.linear } else { &scene.nearest };
        match &self.label_table {
            Some(table) => pass.sample_volume(2, &self.texture, sampler).sample(4, table),
            None => pass.sample_volume(1, &self.texture, sampler),
        };
        let mut fraction_from_strength = style.window().fraction_from_value();
        if style.range[0] == style.range[1] {
            // All that shows is at the end of the range or beyond.
            fraction_from_strength = Scaling { slope: 1e-30, intercept: 1.0 };
        }
        bind_grid(&pass, &self.grid);
        pass.sample(8, &scene.colour_maps)
            .set("level_from_sample", pair(self.value_from_sample))
            .set("threshold", self.threshold())
            .set("full_strength", in_float_range(style.range[1]))
            .set("fraction_from_strength", pair(fraction_from_strength))
            .set("span", self.span())
            .set("colour_map", style.colour_map as i32)
            .set("negative_colour_map", style.negative_colours().map_or(-1, |map| map as i32))
            .set("by_number", style.colours_by_number)
            .set("interpolate", style.interpolates())
            .set("overlay_opacity", style.opacity);
        pass
    }

    /// A difference of values that counts as large, even if the range has no width.
    fn span(&self) -> f32 {
        let [least, greatest] = self.style.range;
        in_float_range((greatest - least).max(least.abs())).max(1e-30)
    }

    /// Updates the cell ranges and the skip field, by which rays skip empty space.
    pub fn refresh(&mut self, scene: &Scene) -> Result<()> {
        if self.ranges.is_stale() {
            let program = scene.program(Shader::CellRanges, self.variant())?;
            self.ranges.dispatch(&self.begin(scene, &program));
            self.ranges.mark_fresh();
        }
        if self.is_skip_field_stale {
            let all_cells = cells_reading(&self.grid.bounds());
            let program = scene.program(Shader::OverlayOccupancy, self.variant())?;
            cells::dispatch(
                self.begin(scene, &program).sample(6, self.ranges()).image(
                    0,
                    self.skip_field.occupancy(),
                    0,
                ),
                &all_cells,
            );
            self.skip_field.spread(scene, &self.grid, all_cells)?;
            self.is_skip_field_stale = false;
        }
        Ok(())
    }
}

/// The shaders' `MISSING` lies below all of these.
fn in_float_range(value: f64) -> f32 {
    value.clamp(-2e38, 2e38) as f32
}
