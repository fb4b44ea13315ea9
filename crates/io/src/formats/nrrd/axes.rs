//! Which of a file's axes are the grid's, which count frames, and which lies within a voxel.

use voxcarve_volume::VoxelType;

use super::invalid;
use super::lines::Lines;
use super::words::{directions, numbers, per_axis};
use crate::disk::transposed::Transposition;
use crate::error::Cause;
use crate::time_step::unit_seconds;

const MAX_AXES: usize = 16;

/// A type of voxel that is several numbers, which lie along an axis of their own.
struct Compound {
    voxel_type: VoxelType,
    number_type: VoxelType,
    count: usize,
    /// The kinds that mark that axis. The first is the one that is written.
    kinds: &'static [&'static str],
}

const COMPOUNDS: &[Compound] = {
    use VoxelType::{Complex64, Complex128, F32, F64, Rgb, Rgba, U8};
    const RGB: &[&str] = &["RGB-color", "RGBcolor", "RGB", "3-color", "3color"];
    const RGBA: &[&str] = &["RGBA-color", "RGBAcolor", "RGBA", "4-color", "4color"];
    &[
        Compound { voxel_type: Rgb, number_type: U8, count: 3, kinds: RGB },
        Compound { voxel_type: Rgba, number_type: U8, count: 4, kinds: RGBA },
        Compound { voxel_type: Complex64, number_type: F32, count: 2, kinds: &["complex"] },
        Compound { voxel_type: Complex128, number_type: F64, count: 2, kinds: &["complex"] },
    ]
};

/// The type of a voxel's numbers and, if it has several, the size and the kind of their axis.
pub(super) fn numbers_of(voxel_type: VoxelType) -> (VoxelType, Option<(usize, &'static str)>) {
    match COMPOUNDS.iter().find(|compound| compound.voxel_type == voxel_type) {
        Some(compound) => (compound.number_type, Some((compound.count, compound.kinds[0]))),
        None => (voxel_type, None),
    }
}

/// What each of a file's axes is for. Axes are known by their place in the file, fastest first.
#[derive(Clone, Debug)]
pub(super) struct Axes {
    pub sizes: Vec<usize>,
    /// The axis of a colour's or a complex voxel's numbers.
    pub components: Option<usize>,
    /// The one to three axes of the grid.
    pub spatial: Vec<usize>,
    pub frames: Vec<usize>,
    pub voxel_type: VoxelType,
}

impl Axes {
    pub fn parse(lines: &Lines, number: VoxelType) -> Result<Self, Cause> {
        let sizes = parse_sizes(lines)?;
        let count = sizes.len();
        let kinds = per_axis(lines, "kinds", count)?.unwrap_or_else(|| vec!["???".into(); count]);
        let is_kind = |axis: usize, names: &[&str]| {
            names.iter().any(|name| name.eq_ignore_ascii_case(&kinds[axis]))
        };
        let compound = (0..count).filter(|_| count > 1).find_map(|axis| {
            let compound = COMPOUNDS.iter().find(|compound| {
                compound.number_type == number
                    && compound.count == sizes[axis]
                    && is_kind(axis, compound.kinds)
            })?;
            Some((axis, compound.voxel_type))
        });
        let components = compound.map(|(axis, _)| axis);
        let mut others = Vec::from_iter((0..count).filter(|&axis| Some(axis) != components));

        let directions = directions(lines, count)?;
        let spacings = numbers(lines, "spacings", count)?;
        let is_domain = |axis: usize| is_kind(axis, &["domain", "space", "???", "none"]);
        let is_spatial = |&axis: &usize| match &directions[axis] {
            _ if is_kind(axis, &["time"]) => false,
            None => is_domain(axis) && directions.iter().all(Option::is_none),
            Some(step) if step.iter().take(3).any(|&part| part != 0.0) => true,
            // A step along a fourth coordinate is one in time. No step at all is a fault.
            Some(step) => is_domain(axis) && sizes[axis] > 1 && step.iter().all(|&it| it == 0.0),
        };
        let mut spatial = Vec::from_iter(others.iter().copied().filter(is_spatial));
        // If three axes have a spacing, any other counts frames.
        if spatial.iter().filter(|&&axis| spacings[axis].is_some()).count() >= 3 {
            spatial.retain(|&axis| spacings[axis].is_some());
        }
        if spatial.is_empty() {
            spatial.clone_from(&others);
        }
        spatial.truncate(3);
        others.retain(|axis| !spatial.contains(axis));
        let voxel_type = compound.map_or(number, |(_, voxel_type)| voxel_type);
        Ok(Self { sizes, components, spatial, frames: others, voxel_type })
    }

    pub fn dims(&self) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.spatial.get(axis).map_or(1, |&axis| self.sizes[axis]))
    }

    pub fn shape(&self) -> Vec<usize> {
        let grid_axes = if self.frames.is_empty() { self.spatial.len() } else { 3 };
        let frames = self.frames.iter().map(|&axis| self.sizes[axis]);
        self.dims().into_iter().take(grid_axes).chain(frames).collect()
    }

    /// The spacing of the first axis of frames, if its unit is one of time.
    pub fn time_step_s(&self, lines: &Lines) -> Option<f64> {
        let axis = *self.frames.first()?;
        let count = self.sizes.len();
        let step = numbers(lines, "spacings", count).ok()?[axis]?;
        let units = per_axis(lines, "units", count).ok()??;
        Some(step * unit_seconds(units[axis].trim_matches('"'))?)
    }

    /// Takes the file's numbers to the order of a layout.
    pub fn transposition(&self, number: VoxelType) -> Transposition {
        let order = self.components.iter().chain(&self.spatial).chain(&self.frames);
        Transposition::new(self.sizes.clone(), order.copied().collect(), number.bytes())
    }
}

fn parse_sizes(lines: &Lines) -> Result<Vec<usize>, Cause> {
    let dimension = lines.required("dimension")?;
    let Ok(count @ 1..=MAX_AXES) = dimension.parse() else {
        let problem = format!("its dimension is \"{dimension}\", and 1 to {MAX_AXES} is allowed");
        return Err(invalid(problem));
    };
    lines.required("sizes")?;
    let size = |word: String| match word.parse() {
        Ok(size @ 1..) => Ok(size),
        _ => Err(invalid(format!("its sizes hold \"{word}\", which is no length"))),
    };
    per_axis(lines, "sizes", count)?.into_iter().flatten().map(size).collect()
}
