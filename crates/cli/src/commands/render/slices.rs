//! The options that ask for slices, and say where they lie.

use anyhow::Result;
use clap::ValueEnum;
use voxcarve_canvas::figure::{Content, MAX_MOSAIC_SLICES, Mosaic};
use voxcarve_canvas::{Slices, ViewId};
use voxcarve_gl::Gl;
use voxcarve_raycast::{Convention, Slab, SlabMode, SliceAxes};
use voxcarve_volume::{Grid, WorldAxis};

use super::look::one_of;
use super::numbers::{parse_array, parse_list};
use crate::cli::Usage;

/// The options that slices alone have no use for.
const OF_THE_3D_VIEW: [&str; 9] = [
    "view",
    "mode",
    "preset",
    "level",
    "orthographic",
    "load_view",
    "faces",
    "turntable",
    "stream",
];

#[derive(clap::Args)]
#[command(next_help_heading = "Slices")]
#[command(group = clap::ArgGroup::new("slices").args(["slice", "mosaic", "four_views"]).multiple(true))]
pub(super) struct SliceArgs {
    /// Draw a slice in place of the 3D view
    #[arg(long, value_name = "AXIS", conflicts_with_all = OF_THE_3D_VIEW)]
    slice: Option<Axis>,
    /// Draw three slices and the 3D view
    #[arg(long, conflicts_with_all = ["slice", "mosaic"])]
    four_views: bool,
    /// Where the slices lie: a point in RAS+ millimetres or, with --slice, a position on that axis [default: the middle]
    #[arg(long, value_name = "X,Y,Z|MM", allow_hyphen_values = true, value_parser = parse_place)]
    #[arg(requires = "slices", conflicts_with = "mosaic")]
    at: Option<Place>,
    /// Draw this many evenly spaced slices, which are axial unless --slice says otherwise
    #[arg(long, value_name = "COUNT", conflicts_with_all = OF_THE_3D_VIEW)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_MOSAIC_SLICES)))]
    mosaic: Option<u32>,
    /// Where a mosaic's first and last slices lie on their axis [default: spread over the scan]
    #[arg(long, value_name = "MM,MM", allow_hyphen_values = true, value_parser = parse_ends)]
    #[arg(requires = "mosaic")]
    between: Option<[f64; 2]>,
    /// The slices in each row of a mosaic [default: what fills the picture best]
    #[arg(long, value_name = "COUNT", requires = "mosaic")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    columns: Option<u32>,
    /// Show the patient's left on the left of a slice, and not on the right
    #[arg(long, requires = "slices")]
    neurological: bool,
    /// Slice an oblique scan along the world's axes, and not its own
    #[arg(long, requires = "slices")]
    world_axes: bool,
    /// Turn the slices by these angles, as the viewer's Slices tab shows them
    #[arg(long, value_name = "X,Y,Z", requires = "slices", allow_hyphen_values = true, value_parser = parse_turn)]
    turn: Option<[f64; 3]>,
    /// Give each slice this thickness
    #[arg(long, value_name = "MM", requires = "slices", allow_negative_numbers = true, value_parser = parse_thickness)]
    slab: Option<f64>,
    /// What a slab shows of the values across it [default: maximum]
    #[arg(long, value_name = "MODE", requires = "slab", value_parser = one_of(SlabMode::ALL, SlabMode::name))]
    slab_mode: Option<SlabMode>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Axis {
    Axial,
    Coronal,
    Sagittal,
}

#[derive(Clone, Copy)]
enum Place {
    Point([f64; 3]),
    OnAxis(f64),
}

impl SliceArgs {
    fn axis(&self) -> WorldAxis {
        match self.slice {
            Some(Axis::Axial) | None => WorldAxis::Axial,
            Some(Axis::Coronal) => WorldAxis::Coronal,
            Some(Axis::Sagittal) => WorldAxis::Sagittal,
        }
    }

    pub fn content(&self) -> Result<Content, Usage> {
        let Self { columns, between, .. } = *self;
        if self.four_views && matches!(self.at, Some(Place::OnAxis(_))) {
            return Err(Usage("with --four-views, --at needs a point, such as 0,-20,10".into()));
        }
        // clap waives a requirement that conflicts with another flag.
        if self.mosaic.is_none() && (columns.is_some() || between.is_some()) {
            return Err(Usage("--between and --columns need --mosaic".into()));
        }
        let axis = self.axis();
        Ok(match (self.mosaic, self.slice) {
            (Some(count), _) => {
                Content::Mosaic(Mosaic { axis, count, columns, between_mm: between })
            }
            (None, Some(_)) => Content::View(ViewId::Slice(axis)),
            (None, None) if self.four_views => Content::FourViews,
            (None, None) => Content::View(ViewId::Volume),
        })
    }

    pub fn slab(&self) -> Option<Slab> {
        Some(Slab { thickness_mm: self.slab?, mode: self.slab_mode.unwrap_or_default() })
    }

    /// The three slices, placed as the viewer would place them.
    pub fn place(&self, gl: &Gl, grid: &Grid) -> Result<Slices> {
        let mut slices = Slices::new(gl, grid)?;
        slices.orient(
            if self.world_axes { SliceAxes::World } else { SliceAxes::Grid },
            if self.neurological { Convention::Neurological } else { Convention::Radiological },
        );
        if let Some(degrees) = self.turn {
            slices.set_turn_degrees(degrees);
        }
        match self.at {
            Some(Place::Point([x, y, z])) => {
                let point_mm = [x, y, z].into();
                if grid.nearest_voxel(point_mm).is_none() {
                    let middle = grid.centre_mm().map(|mm| mm as f32);
                    let middle = format!("{},{},{}", middle.x, middle.y, middle.z);
                    let text = format!("{x},{y},{z} is outside the scan, whose middle is {middle}");
                    return Err(Usage(text).into());
                }
                slices.set_crosshair(point_mm);
            }
            Some(Place::OnAxis(mm)) => {
                let axis = self.axis();
                let wanted = slices.slice_at(axis, mm).map_err(|error| Usage(error.to_string()))?;
                slices.step(axis, wanted - slices.position(axis).0);
            }
            None => {}
        }
        Ok(slices)
    }
}

fn parse_place(text: &str) -> Result<Place, &'static str> {
    match parse_list(text).as_deref() {
        Some(&[mm]) => Ok(Place::OnAxis(mm)),
        Some(&[x, y, z]) => Ok(Place::Point([x, y, z])),
        _ => Err("give one number or three, such as 12.5 or 0,-20,10"),
    }
}

fn parse_ends(text: &str) -> Result<[f64; 2], &'static str> {
    parse_array(text).ok_or("give two positions in millimetres, such as -30,60")
}

fn parse_thickness(text: &str) -> Result<f64, &'static str> {
    let thickness = text.parse().ok().filter(|&mm| mm > 0.0 && mm <= Slab::MAX_THICKNESS_MM);
    thickness.ok_or("give a thickness in millimetres, such as 10")
}

fn parse_turn(text: &str) -> Result<[f64; 3], &'static str> {
    parse_array(text).ok_or("give three angles in degrees, such as 15,0,-30")
}
