//! A transfer function or an isosurface, in the form that `material.glsl` reads.

use voxcarve_gl::{ComputeProgram, Gl, ImageFormat, Pass, Texture2d};
use voxcarve_volume::Scaling;

use crate::programs::Variant;
use crate::{MAX_TRANSFER_POINTS, Mode, Result, Scene, TransferFunction, ViewSettings};

pub(crate) const TABLE_BINS: usize = 2048;

pub(crate) const MAX_CLEAR_RANGES: usize = MAX_TRANSFER_POINTS / 2;

/// Bins at each end of the table that lie beyond the function's points.
const MARGIN_BINS: f64 = 4.0;

/// Transparent ranges are widened by this much. A background value often lies exactly where opacity
/// begins, and rounding must not make it visible.
const CLEAR_SLACK_BINS: f64 = 0.25;

/// Opacity is capped, since an opacity of 1 would need infinite extinction.
const MAX_OPACITY: f32 = 0.9999;

/// The settings that a material was made from, which say how each value looks.
#[derive(Clone, Debug, PartialEq)]
enum Classification {
    Transfer(TransferFunction),
    Iso(f64),
}

#[derive(Debug)]
pub(crate) struct Material {
    classification: Classification,
    level_from_value: Scaling,
    clear_ranges: Vec<[f32; 2]>,
    table: Option<Texture2d>,
}

impl Material {
    pub fn new(gl: &Gl, settings: &ViewSettings) -> Result<Self> {
        if settings.mode == Mode::Iso {
            return Ok(Self {
                classification: Classification::Iso(settings.iso.level),
                level_from_value: Scaling { slope: 1.0, intercept: -settings.iso.level },
                clear_ranges: vec![[-f32::MAX, -1e-30], NO_RANGE],
                table: None,
            });
        }
        let transfer = &settings.transfer;
        let [least, greatest] = transfer.span();
        let width = (greatest - least).max(least.abs() * 1e-4).max(1e-30);
        let slope = (TABLE_BINS as f64 - 1.0 - 2.0 * MARGIN_BINS) / width;
        let level_from_value = Scaling { slope, intercept: MARGIN_BINS - least * slope };
        let texels = table(transfer, level_from_value);
        let size = [TABLE_BINS as u32, 2];
        let texels = bytemuck::cast_slice(&texels);
        Ok(Self {
            classification: Classification::Transfer(transfer.clone()),
            level_from_value,
            clear_ranges: clear_ranges(transfer, level_from_value),
            table: Some(Texture2d::new(gl, ImageFormat::Rgba32F, size, Some(texels))?),
        })
    }

    /// Whether this is the material of these settings.
    pub fn matches(&self, settings: &ViewSettings) -> bool {
        match &self.classification {
            Classification::Iso(level) => {
                settings.mode == Mode::Iso && *level == settings.iso.level
            }
            Classification::Transfer(transfer) => {
                settings.mode != Mode::Iso && *transfer == settings.transfer
            }
        }
    }

    /// Starts a pass with the inputs of the scene and of `material.glsl`.
    pub fn begin<'p>(&self, scene: &Scene, program: &'p ComputeProgram) -> Pass<'p> {
        let pass = scene.begin(program, self.level_from_value);
        pass.set("clear_ranges", &self.clear_ranges[..])
            .set("clear_range_count", self.clear_ranges.len() as i32);
        scene.bind_walls(&pass, self.level_from_value);
        if let (Classification::Transfer(transfer), Some(table)) =
            (&self.classification, &self.table)
        {
            let Scaling { slope, intercept } = self.level_from_value;
            pass.sample(5, table)
                .set("thickness_mm", transfer.thickness_mm as f32)
                .set("cycle", transfer.cycle.map_or(0, |cycle| i32::from(cycle.get())))
                .set("level_from_value", [slope as f32, intercept as f32]);
        }
        pass
    }
}

/// The shader variant for a scene and for the material of these settings.
pub(crate) fn variant(scene: &Scene, settings: &ViewSettings) -> Variant {
    scene
        .variant()
        .define_if("ISO", settings.mode == Mode::Iso)
        .define_if("DISCRETE", settings.is_discrete())
        .define_if("WALLS", scene.finds_walls() && !settings.is_discrete())
        .define_if("SKIPPING", scene.optimisations.skipping)
}

/// An empty range, which no level is within.
const NO_RANGE: [f32; 2] = [f32::MAX, f32::MIN];

/// The ranges of levels that are fully transparent, widest first. Rays test the first two, so there
/// are always at least two.
fn clear_ranges(transfer: &TransferFunction, level_from_value: Scaling) -> Vec<[f32; 2]> {
    let mut ranges = transfer.clear_ranges();
    ranges.sort_by(|a, b| (b[1] - b[0]).total_cmp(&(a[1] - a[0])));
    let in_levels = |range: [f64; 2]| {
        let [low, high] = range.map(|value| level_from_value.value(value));
        [low - CLEAR_SLACK_BINS, high + CLEAR_SLACK_BINS]
            .map(|level| (level as f32).clamp(f32::MIN, f32::MAX))
    };
    let mut ranges: Vec<_> = ranges.into_iter().map(in_levels).collect();
    ranges.resize(ranges.len().max(2), NO_RANGE);
    ranges
}

/// Two rows of texels. The first holds each bin's colour times its extinction, with the extinction
/// in alpha. The second holds the sum of the first row before each bin.
fn table(transfer: &TransferFunction, level_from_value: Scaling) -> Vec<[f32; 4]> {
    let texel_of_bin = |bin: usize| {
        let point = transfer.at(level_from_value.stored(bin as f64));
        let extinction = -(-point.opacity.min(MAX_OPACITY)).ln_1p() / transfer.thickness_mm as f32;
        let [red, green, blue] = point.colour;
        [red, green, blue, 1.0].map(|channel| channel * extinction)
    };
    let mut texels: Vec<_> = (0..TABLE_BINS).map(texel_of_bin).collect();
    let mut sum = [0.0_f64; 4];
    for bin in 0..TABLE_BINS {
        texels.push(sum.map(|channel| channel as f32));
        sum = std::array::from_fn(|channel| sum[channel] + f64::from(texels[bin][channel]));
    }
    texels
}
