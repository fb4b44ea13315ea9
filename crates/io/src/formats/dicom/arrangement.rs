//! Places a stack's slices on a grid, and says what had to be chosen to do so.

use nalgebra::{Matrix4, Vector3};
use voxcarve_volume::Grid;

use super::series::positions::{Flaw, Levels};
use super::series::{Plane, Slice, Stack};
use crate::ReadOptions;
use crate::error::Cause;
use crate::placement::{flip_lps_and_ras, rounded};

/// A stack that would grow more than this has a stray slice, and is not worth resampling.
const MAX_GROWTH: usize = 16;

/// A new slice this close to an old one, as a share of the step, is that one.
const SAME_SLICE: f64 = 0.01;

/// Smaller tilts are rounding.
const LEAST_TILT_DEGREES: f64 = 0.1;

pub(super) struct Arrangement {
    pub grid: Grid,
    pub frame_count: usize,
    /// Frame by frame.
    pub slices: Vec<Slice>,
    /// One for each slice of the grid, if the stack is resampled.
    pub blends: Option<Vec<Blend>>,
    pub notes: Vec<String>,
    pub lacks_spacing: bool,
    /// The voxel size that the user gave, if the files lack one.
    pub voxel_size_mm: Option<[f64; 3]>,
}

/// A slice that is interpolated between slice `below` and the next. `weight` is the next one's
/// share.
#[derive(Clone, Copy)]
pub(super) struct Blend {
    pub below: usize,
    pub weight: f64,
}

/// How the slices follow one another.
#[derive(Default)]
struct Stacking {
    slices: Vec<Slice>,
    frame_count: usize,
    /// `None` unless the slices' positions give it.
    step_mm: Option<Vector3<f64>>,
    blends: Option<Vec<Blend>>,
    notes: Vec<String>,
}

impl Arrangement {
    pub fn of(stack: &Stack, options: ReadOptions) -> Result<Self, Cause> {
        let Stacking { slices, frame_count, step_mm, blends, mut notes } =
            match Levels::of(&stack.slices) {
                Some(levels) => Stacking::by_position(&levels, options)?,
                None => Stacking::by_number(&stack.slices),
            };
        let plane = slices[0].plane;
        let count = blends.as_ref().map_or(slices.len() / frame_count, Vec::len);
        let stated_mm = match count {
            1 => plane.thickness_mm.or(plane.between_slices_mm),
            _ => plane.stated_step_mm(),
        };
        let lacks_pixel_size = plane.pixel_mm.is_none();
        let lacks_step = step_mm.is_none() && stated_mm.is_none() && count > 1;
        let is_lacking = lacks_pixel_size || lacks_step;
        let voxel_size_mm = options.voxel_size_mm.filter(|_| is_lacking);
        if is_lacking {
            let what =
                if lacks_pixel_size { "size for its pixels" } else { "step between its slices" };
            let taken = if voxel_size_mm.is_some() { "the one given" } else { "1 mm" };
            notes.push(format!("it states no {what}, so {taken} is used"));
        }
        if count == 1 && stated_mm.is_none() && !is_lacking {
            notes.push("it states no thickness for its one slice, so 1 mm is used".to_owned());
        }
        if plane.orientation.is_none() && plane.position_mm.is_some() {
            notes.push("it states no valid orientation, so it is taken to be axial".to_owned());
        }
        let [across_mm, down_mm, _] = voxel_size_mm.unwrap_or([1.0; 3]);
        let pixel_mm = plane.pixel_mm.unwrap_or([across_mm, down_mm]);
        let depth_mm = voxel_size_mm.map(|size| size[2]).or(stated_mm).unwrap_or(1.0).abs();
        let step_mm = step_mm.unwrap_or(plane.normal() * depth_mm);
        let grid = grid(&plane, pixel_mm, step_mm, count)?;
        let lacks_spacing = is_lacking && voxel_size_mm.is_none();
        Ok(Self { grid, frame_count, slices, blends, notes, lacks_spacing, voxel_size_mm })
    }
}

impl Stacking {
    /// A stack's slices are already in the order of their numbers.
    fn by_number(slices: &[Slice]) -> Self {
        let order =
            if slices.len() > 1 { ", with its slices in the order of their numbers" } else { "" };
        let note = format!("it states no position, so it starts at the origin{order}");
        Self { slices: slices.to_vec(), frame_count: 1, notes: vec![note], ..Self::default() }
    }

    fn by_position(levels: &Levels, options: ReadOptions) -> Result<Self, Cause> {
        let frame_count = levels.frame_count();
        let mut stacking = Self { frame_count, ..Self::default() };
        let mut count = levels.levels.len();
        match levels.flaw() {
            Some(Flaw::Incomplete(cause) | Flaw::Shifted(cause)) => {
                return Err(Cause::Unsupported(cause));
            }
            Some(Flaw::Uneven(cause)) if levels.even_count() > MAX_GROWTH * count => {
                return Err(Cause::Unsupported(format!("{cause}; that is too much to fill in")));
            }
            Some(Flaw::Uneven(cause)) if options.resample_slices => {
                count = levels.even_count();
                stacking.blends = Some(blends(&levels.fractions(), count));
                let step_mm = rounded(levels.span_mm().norm() / (count - 1) as f64);
                let note = format!("{cause}; {count} slices {step_mm} mm apart were interpolated");
                stacking.notes.push(note);
            }
            Some(Flaw::Uneven(cause)) => return Err(Cause::UnevenSlices(cause)),
            None if levels.unevenness_mm() > SAME_SLICE * levels.mean_step_mm() => {
                stacking.notes.push(format!(
                    "its slices are taken to be evenly spaced, which moves them by up to {} mm",
                    rounded(levels.unevenness_mm())
                ));
            }
            None => {}
        }
        for frame in 0..frame_count {
            stacking.slices.extend(levels.levels.iter().map(|level| level.slices[frame].clone()));
        }
        stacking.step_mm = (count > 1).then(|| levels.span_mm() / (count - 1) as f64);
        let first = levels.first().slices[0];
        let tilt =
            stacking.step_mm.map_or(0.0, |step| step.angle(&first.plane.normal()).to_degrees());
        if tilt > LEAST_TILT_DEGREES {
            stacking.notes.push(format!(
                "its slices are tilted by {tilt:.1}°, so its grid is sheared; some programs ignore that"
            ));
        }
        if levels.has_ties() {
            let note = "nothing orders the images of one position, so its frames follow the files' \
                        names, and may be copies or mixed up";
            stacking.notes.push(note.to_owned());
        }
        if first.is_placed_by_step {
            let note =
                "only its first frame has a position, so the others follow at the stated spacing";
            stacking.notes.push(note.to_owned());
        }
        Ok(stacking)
    }
}

/// `fractions` rise from 0 to 1, and `count` is at least 2.
fn blends(fractions: &[f64], count: usize) -> Vec<Blend> {
    let step = 1.0 / (count - 1) as f64;
    let blend = |index: usize| {
        let wanted = index as f64 * step;
        let below = fractions.partition_point(|&old| old <= wanted + SAME_SLICE * step) - 1;
        let beyond = wanted - fractions[below];
        let above = fractions.get(below + 1).filter(|_| beyond > SAME_SLICE * step);
        Blend { below, weight: above.map_or(0.0, |above| beyond / (above - fractions[below])) }
    };
    (0..count).map(blend).collect()
}

fn grid(
    plane: &Plane,
    pixel_mm: [f64; 2],
    step_mm: Vector3<f64>,
    count: usize,
) -> Result<Grid, Cause> {
    let [along_row, down_column] = plane.axes();
    let lps_from_voxel = Matrix4::from_columns(&[
        (along_row * pixel_mm[0]).push(0.0),
        (down_column * pixel_mm[1]).push(0.0),
        step_mm.push(0.0),
        plane.position_mm.unwrap_or_default().push(1.0),
    ]);
    let ras_from_voxel = flip_lps_and_ras(&lps_from_voxel);
    Grid::new([plane.size[0], plane.size[1], count], ras_from_voxel).map_err(Cause::Size)
}
