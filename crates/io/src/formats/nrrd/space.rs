//! Where a header puts its voxels. What it leaves open is chosen as ITK chooses it.

use nalgebra::{Matrix3, Vector3};
use voxcarve_volume::{Grid, GridError};

use super::axes::Axes;
use super::invalid;
use super::lines::Lines;
use super::words::{self, words};
use crate::error::Cause;
use crate::placement::{Placement, Reading};

pub(super) const LPS_NAME: &str = "left-posterior-superior";

/// What takes each coordinate of LPS to RAS, and back.
pub(super) const LPS: Vector3<f64> = Vector3::new(-1.0, -1.0, 1.0);

/// A header's geometry, and how it was arrived at.
#[derive(Clone, Debug)]
pub(super) struct Space {
    pub grid: Grid,
    /// Takes each of the header's first three coordinates to millimetres in RAS+.
    pub scale: Vector3<f64>,
    /// How many coordinates its vectors have; `None` if it has no directions.
    pub coordinates: Option<usize>,
    pub lacks_spacing: bool,
    pub placement: Placement,
    pub notes: Vec<String>,
}

/// The steps along the grid's axes and the first voxel's centre, in the header's own terms.
struct Vectors {
    steps: Vec<Vector3<f64>>,
    origin: Option<Vector3<f64>>,
    lacks_spacing: bool,
}

impl Space {
    pub fn parse(lines: &Lines, axes: &Axes) -> Result<Self, Cause> {
        let mut notes = Vec::new();
        let name = lines.field("space");
        let named = name.as_deref().map(NamedSpace::parse).transpose()?;
        let directions = words::directions(lines, axes.sizes.len())?;
        let steps: Option<Vec<_>> = axes.spatial.iter().map(|&it| directions[it].clone()).collect();
        let origin = match lines.field("space origin") {
            Some(word) => words::vector(&word, "space origin")?,
            None => None,
        };
        let coordinates = steps.as_ref().map(|steps| steps[0].len());
        let mut vectors = match &steps {
            Some(steps) => {
                if steps.iter().chain(&origin).any(|vector| Some(vector.len()) != coordinates) {
                    return Err(invalid("its space's vectors differ in their count of numbers"));
                }
                let steps = steps.iter().map(|step| first_three(step)).collect();
                Vectors { steps, origin: None, lacks_spacing: false }
            }
            None => Vectors::along_axes(lines, axes, &mut notes)?,
        };
        vectors.origin = origin.as_deref().map(first_three).or(vectors.origin);

        let signs = named.and_then(|named| named.signs);
        let is_stated = steps.is_some() || vectors.origin.is_some();
        match (&name, signs) {
            (Some(name), None) => notes.push(format!(
                "its space, {name}, does not say where the patient's sides are, so it is read as \
                 LPS, as in ITK"
            )),
            (None, _) if is_stated => {
                notes.push("it names no space, so it is read as LPS, as in ITK".to_owned());
            }
            _ => {}
        }
        if !is_stated {
            let axes = if signs.is_some() { "along its space's" } else { "left, back and up" };
            notes.push(format!("it has no position, so its axes run {axes} from the origin"));
        } else if vectors.origin.is_none() {
            notes.push("it has no space origin, so its first voxel is put at 0, 0, 0".to_owned());
        }

        let units_mm = units_mm(lines, axes, steps.is_some(), &mut notes);
        let scale = signs.unwrap_or(LPS).component_mul(&units_mm);
        let from = if steps.is_some() { "space directions" } else { "spacings" };
        let grid = vectors.grid(axes.dims(), scale).map_err(|error| match error {
            error @ GridError::Size(_) => Cause::Size(error),
            error => Cause::Affine { from, error },
        })?;

        // ITK does not turn a space that has time into its own.
        let is_lps_in_itk =
            named.is_some_and(|it| it.has_time) && signs.is_some_and(|it| it != LPS);
        let in_itk = vectors.grid(axes.dims(), LPS).ok().filter(|_| is_lps_in_itk);
        if in_itk.is_some() {
            notes.push("ITK's tools read a space with time as LPS, and so put it elsewhere".into());
        }
        let reading =
            |grid| Reading { grid, description: "ITK's tools put the scan", is_itks: true };
        let placement = Placement {
            is_stated,
            unit_mm: units_mm.x,
            is_like_itks: signs.unwrap_or(LPS) == LPS,
            other_readings: Vec::from_iter(in_itk.map(reading)),
        };
        let lacks_spacing = vectors.lacks_spacing;
        Ok(Self { grid, scale, coordinates, lacks_spacing, placement, notes })
    }
}

impl Vectors {
    /// From the fields of a header that has no directions.
    fn along_axes(lines: &Lines, axes: &Axes, notes: &mut Vec<String>) -> Result<Self, Cause> {
        let count = axes.sizes.len();
        let spacings = words::numbers(lines, "spacings", count)?;
        let mins = words::numbers(lines, "axis mins", count)?;
        let maxs = words::numbers(lines, "axis maxs", count)?;
        let centerings = words::per_axis(lines, "centerings", count)?;
        let mut steps = Vec::new();
        let mut origin = Some(Vector3::zeros());
        let mut unspaced = Vec::new();
        for (coordinate, &axis) in axes.spatial.iter().enumerate() {
            let is_node =
                centerings.as_ref().is_some_and(|it| it[axis].eq_ignore_ascii_case("node"));
            let intervals = (axes.sizes[axis] - usize::from(is_node)) as f64;
            let spanned = mins[axis].zip(maxs[axis]).map(|(min, max)| (max - min) / intervals);
            let stated = spacings[axis].or(spanned).filter(|spacing| spacing.is_normal());
            if stated.is_none() {
                unspaced.push(axis);
            } else if spacings[axis].is_none() {
                notes.push(format!(
                    "the spacing of axis {axis} comes from its min and max, where ITK takes 1"
                ));
            }
            let spacing = stated.unwrap_or(1.0);
            steps.push(Vector3::ith(coordinate, spacing));
            let centre = mins[axis].map(|min| if is_node { min } else { min + spacing / 2.0 });
            origin = origin.zip(centre).map(|(origin, at)| origin + Vector3::ith(coordinate, at));
        }
        let lacks_spacing = unspaced.len() == steps.len();
        if lacks_spacing {
            notes.push("it gives no voxel size, so 1 mm is taken".to_owned());
        } else {
            unspaced.retain(|&axis| axes.sizes[axis] > 1);
            let note = |axis| format!("axis {axis} has no spacing, so 1 is taken");
            notes.extend(unspaced.iter().map(note));
        }
        Ok(Self { steps, origin, lacks_spacing })
    }

    /// A grid of fewer than three axes gets others at right angles, 1 mm long.
    fn grid(&self, dims: [usize; 3], scale: Vector3<f64>) -> Result<Grid, GridError> {
        let mut steps = Vec::from_iter(self.steps.iter().map(|step| step.component_mul(&scale)));
        if let [only] = steps[..] {
            let back = Vector3::new(0.0, scale.y.signum(), 0.0);
            let across = only.cross(&back).cross(&only).try_normalize(0.0);
            steps.push(across.unwrap_or(Vector3::x()));
        }
        if let [first, second] = steps[..] {
            let is_axial = first.z == 0.0 && second.z == 0.0;
            let normal = first.cross(&second).try_normalize(0.0).filter(|_| !is_axial);
            steps.push(normal.unwrap_or(Vector3::z()));
        }
        let origin = self.origin.unwrap_or_default().component_mul(&scale);
        let affine = Matrix3::from_columns(&steps).to_homogeneous().append_translation(&origin);
        // Adding zero turns -0 into 0.
        Grid::new(dims, affine.add_scalar(0.0))
    }
}

#[derive(Clone, Copy)]
struct NamedSpace {
    /// What takes its coordinates to RAS, if it is a patient's.
    signs: Option<Vector3<f64>>,
    has_time: bool,
}

impl NamedSpace {
    fn parse(name: &str) -> Result<Self, Cause> {
        let plain = name.to_lowercase().replace(['-', '_', ' '], "");
        let timeless = match plain.as_str() {
            "rast" | "last" | "lpst" | "scannerxyzt" => &plain[..plain.len() - 1],
            _ => plain.strip_suffix("time").unwrap_or(&plain),
        };
        let signs = match timeless {
            "ras" | "rightanteriorsuperior" => Some(Vector3::new(1.0, 1.0, 1.0)),
            "las" | "leftanteriorsuperior" => Some(Vector3::new(-1.0, 1.0, 1.0)),
            "lps" | "leftposteriorsuperior" => Some(LPS),
            "scannerxyz" | "3drighthanded" | "3dlefthanded" | "rightup" | "rightdown" => None,
            _ => return Err(invalid(format!("its space, \"{name}\", is not one of NRRD's"))),
        };
        Ok(Self { signs, has_time: timeless != plain })
    }
}

fn first_three(vector: &[f64]) -> Vector3<f64> {
    Vector3::from_fn(|row, _| vector.get(row).copied().unwrap_or_default())
}

/// The length of each coordinate's unit.
fn units_mm(lines: &Lines, axes: &Axes, has_steps: bool, notes: &mut Vec<String>) -> Vector3<f64> {
    let words_of = |field| words(&lines.field(field).unwrap_or_default());
    let mut names = words_of("space units");
    if !has_steps && names.is_empty() {
        let per_axis = words_of("units");
        names = axes.spatial.iter().filter_map(|&axis| per_axis.get(axis).cloned()).collect();
    }
    Vector3::from_fn(|coordinate, _| {
        let name = names.get(coordinate).map_or("", |name| name.trim_matches('"'));
        let mm = unit_mm(name);
        let note = match mm {
            Some(1.0) => return 1.0,
            Some(_) => {
                format!("its lengths are converted from {name}; ITK's tools read them as mm")
            }
            None => format!("its unit of length, \"{name}\", is not known, and is read as mm"),
        };
        if !notes.contains(&note) {
            notes.push(note);
        }
        mm.unwrap_or(1.0)
    })
}

fn unit_mm(name: &str) -> Option<f64> {
    match name.to_lowercase().replace("metre", "meter").trim_end_matches('s') {
        _ if name.is_empty() => Some(1.0),
        "m" | "meter" if name != "ms" => Some(1e3),
        "cm" | "centimeter" => Some(10.0),
        "mm" | "millimeter" | "???" => Some(1.0),
        "um" | "\u{b5}m" | "\u{3bc}m" | "micron" | "micrometer" => Some(1e-3),
        "nm" | "nanometer" => Some(1e-6),
        _ => None,
    }
}

/// The shortest text that reads back as this number.
pub(crate) fn number_text(number: f64) -> String {
    if number != 0.0 && number.abs() < 1e-5 {
        format!("{number:e}")
    } else {
        (number + 0.0).to_string()
    }
}
