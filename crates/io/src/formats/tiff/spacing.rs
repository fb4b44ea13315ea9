//! The size of a stack's voxels, which a file may state wholly, in part or not at all.

use nalgebra::Matrix4;
use voxcarve_volume::Grid;

use super::entry::{Directory, Entry};
use super::tag;
use crate::error::Cause;
use crate::placement::rounded;

pub(super) const INCH_MM: f64 = 25.4;
pub(super) const CENTIMETRE_MM: f64 = 10.0;

/// Along x, y and z, in millimetres.
pub(super) type Sizes = [Option<f64>; 3];

/// The length of a unit, as ImageJ or OME spells it.
pub(super) fn unit_mm(name: &str) -> Option<f64> {
    // The micro sign comes escaped, as Latin-1 and as UTF-8 that was read as Latin-1.
    let micro = ["\\u00b5", "\\u03bc", "\u{e2}\u{b5}", "\u{ee}\u{bc}", "\u{b5}", "\u{3bc}"];
    let name = micro.iter().fold(name.trim().to_lowercase(), |name, sign| name.replace(sign, "u"));
    Some(match name.replace("metre", "meter").trim_end_matches('s') {
        "pm" => 1e-9,
        "\u{e5}" | "\\u00c5" | "\\u212b" | "angstrom" => 1e-7,
        "nm" | "nanometer" => 1e-6,
        "um" | "micron" | "micrometer" => 1e-3,
        "mm" | "millimeter" => 1.0,
        "cm" | "centimeter" => CENTIMETRE_MM,
        "in" | "inch" | "inche" => INCH_MM,
        "dm" => 100.0,
        "m" | "meter" => 1000.0,
        _ => return None,
    })
}

pub(super) fn positive(number: f64) -> Option<f64> {
    (number.is_finite() && number > 0.0).then_some(number)
}

/// A length without the last digits, which changes of unit leave behind.
pub(super) fn tidy(length: f64) -> f64 {
    format!("{length:.12e}").parse().unwrap_or(length)
}

/// TIFF's own tags for the size of a pixel.
#[derive(Clone, Debug, Default)]
pub(super) struct Resolution(Directory);

impl Resolution {
    pub fn of(directory: &Directory) -> Self {
        let tags = [tag::X_RESOLUTION, tag::Y_RESOLUTION, tag::RESOLUTION_UNIT];
        let entries = tags.iter().filter_map(|&tag| directory.get(tag));
        let is_number = |entry: &&Entry| entry.count() == 1 && entry.has_plain_type();
        Self(Directory { entries: entries.filter(is_number).cloned().collect() })
    }

    /// The tags for pixels of these sizes. Only ImageJ reads them if the unit is neither inches nor
    /// centimetres.
    pub fn stating(sizes: Sizes, unit_mm: f64) -> Self {
        let [Some(x), Some(y), _] = sizes else { return Self::default() };
        let unit = [(INCH_MM, 2), (CENTIMETRE_MM, 3)].into_iter().find(|unit| unit.0 == unit_mm);
        let entries = vec![
            Entry::rational(tag::X_RESOLUTION, nearest_fraction(unit_mm / x)),
            Entry::rational(tag::Y_RESOLUTION, nearest_fraction(unit_mm / y)),
            Entry::shorts(tag::RESOLUTION_UNIT, &[unit.map_or(1, |(_, code)| code)]),
        ];
        Self(Directory { entries })
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0.entries
    }

    /// A pixel's width and height, in whatever the unit is.
    pub fn pixel_size(&self) -> [Option<f64>; 2] {
        let size = |tag| positive(1.0 / self.0.get(tag)?.real()?);
        let width = size(tag::X_RESOLUTION);
        [width, size(tag::Y_RESOLUTION).or(width)]
    }

    pub fn unit_mm(&self) -> Option<f64> {
        match self.0.integer(tag::RESOLUTION_UNIT).unwrap_or(2) {
            2 => Some(INCH_MM),
            3 => Some(CENTIMETRE_MM),
            // These two are tifffile's.
            4 => Some(1.0),
            5 => Some(1e-3),
            _ => None,
        }
    }

    /// What the tags state, unless it is the 1, 72 or 96 pixels an inch that programs write when they
    /// know nothing.
    pub fn sizes(&self) -> Sizes {
        let [x, y] = self.pixel_size().map(|size| Some(size? * self.unit_mm()?));
        let is_default =
            |mm: f64| [1.0, 72.0, 96.0].iter().any(|dpi| (INCH_MM / mm / dpi - 1.0).abs() < 2e-4);
        if x.is_none_or(is_default) && x == y { [None; 3] } else { [x, y, None] }
    }

    /// The spacing that ITK reads: from these tags alone, and only in inches or centimetres.
    pub fn itks_sizes(&self) -> [f64; 3] {
        let unit_mm = self.unit_mm().filter(|&unit_mm| unit_mm >= CENTIMETRE_MM);
        let [x, y] = self.pixel_size().map(|size| size.zip(unit_mm).map_or(1.0, |(a, b)| a * b));
        [x, y, 1.0]
    }
}

/// The last convergent of a number's continued fraction that TIFF's 32 bits hold.
fn nearest_fraction(number: f64) -> [u32; 2] {
    let mut older = [0.0, 1.0];
    let mut best = [1.0, 0.0];
    let mut rest = number;
    while (best[0] / best[1] / number - 1.0).abs() > 1e-14 {
        let next = [0, 1].map(|part| rest.floor() * best[part] + older[part]);
        if !next.iter().all(|&part| part <= u32::MAX.into()) {
            break;
        }
        older = std::mem::replace(&mut best, next);
        rest = 1.0 / rest.fract();
    }
    best.map(|part| (part as u32).max(1))
}

/// The size of the voxels, and who gave it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spacing {
    /// What the file or the user gave.
    pub known: Sizes,
    /// What is taken for the rest.
    pub assumed: Sizes,
    /// Whether it is the user's, so that the file's tags do not state it.
    pub is_new: bool,
}

impl Spacing {
    pub fn stated(known: Sizes) -> Self {
        Self { known, ..Self::default() }
    }

    pub fn new(sizes_mm: [f64; 3]) -> Self {
        Self { known: sizes_mm.map(Some), assumed: [None; 3], is_new: true }
    }

    pub fn sizes_mm(&self) -> [f64; 3] {
        let [x, y, z] = [0, 1, 2].map(|axis| self.known[axis].or(self.assumed[axis]));
        let x = x.or(y).unwrap_or(1.0);
        [x, y.unwrap_or(x), z.unwrap_or(x)].map(|size| if self.is_new { size } else { tidy(size) })
    }

    /// A single slice needs no thickness.
    pub fn is_lacking(&self, slices: usize) -> bool {
        self.known[..if slices > 1 { 3 } else { 2 }].contains(&None)
    }

    pub fn note(&self, slices: usize) -> Option<String> {
        let [x, y, z] = self.sizes_mm().map(rounded);
        let what = match self.known {
            [Some(_), Some(_), _] => "no distance between its slices",
            _ => "no voxel size in a unit of length",
        };
        self.is_lacking(slices).then(|| {
            format!(
                "it states {what}, so the voxels are taken to be {x} x {y} x {z} mm; \
                 --voxel-size gives their size"
            )
        })
    }
}

/// As ITK and 3D Slicer place a stack: from the origin, with x to the left, y to the back and z up.
pub(super) fn grid_of(dims: [usize; 3], [x, y, z]: [f64; 3]) -> Result<Grid, Cause> {
    Grid::new(dims, Matrix4::new_nonuniform_scaling(&[-x, -y, z].into())).map_err(Cause::Size)
}
