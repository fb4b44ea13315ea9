//! The fields that have a word for each axis, and which axes are the grid's.

use voxcarve_volume::VoxelType;

use super::invalid;
use super::lines::Lines;
use crate::disk::transposed::Transposition;
use crate::error::Cause;

const MAX_AXES: usize = 16;

/// Each such field, and its word for an axis of which nothing is known.
const PER_AXIS_FIELDS: [(&str, &str); 10] = [
    ("sizes", "1"),
    ("kinds", "domain"),
    ("space directions", "none"),
    ("spacings", "nan"),
    ("thicknesses", "nan"),
    ("axis mins", "nan"),
    ("axis maxs", "nan"),
    ("centerings", "???"),
    ("labels", "\"\""),
    ("units", "\"\""),
];

/// Voxels of several numbers: their type, that of a number, their count, and the kinds of their
/// axis, first the one that is written.
const COMPOUND_TYPES: [(VoxelType, VoxelType, usize, &[&str]); 4] = [
    (VoxelType::Rgb, VoxelType::U8, 3, &["RGB-color", "RGBcolor", "RGB", "3-color", "3color"]),
    (VoxelType::Rgba, VoxelType::U8, 4, &["RGBA-color", "RGBAcolor", "RGBA", "4-color", "4color"]),
    (VoxelType::Complex64, VoxelType::F32, 2, &["complex"]),
    (VoxelType::Complex128, VoxelType::F64, 2, &["complex"]),
];

/// The type of a voxel's numbers and, if it has several, the size and the kind of their axis.
pub(super) fn numbers_of(voxel_type: VoxelType) -> (VoxelType, Option<(usize, &'static str)>) {
    match COMPOUND_TYPES.iter().find(|(compound, ..)| *compound == voxel_type) {
        Some(&(_, number, count, kinds)) => (number, Some((count, kinds[0]))),
        None => (voxel_type, None),
    }
}

/// What each of a file's axes is for. Axes are known by their place in the file, fastest first.
#[derive(Clone, Debug)]
pub(super) struct Axes {
    pub sizes: Vec<usize>,
    /// The axis of a colour's or a complex voxel's numbers.
    pub components: Option<usize>,
    /// One to three.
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
            let (voxel_type, ..) = COMPOUND_TYPES.iter().find(|(_, part, size, names)| {
                *part == number && *size == sizes[axis] && is_kind(axis, names)
            })?;
            Some((axis, *voxel_type))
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

/// Splits a value at the spaces that are not within quotes or brackets.
pub(super) fn words(value: &str) -> Vec<String> {
    let mut words = Vec::new();
    let mut characters = value.chars();
    while let Some(first) = characters.find(|character| !character.is_whitespace()) {
        let mut word = String::from(first);
        let last = match first {
            '"' => Some('"'),
            '(' => Some(')'),
            _ => None,
        };
        for character in characters.by_ref() {
            if last.is_none() && character.is_whitespace() {
                break;
            }
            let is_escaped = word.ends_with('\\');
            word.push(character);
            if last == Some(character) && !is_escaped {
                break;
            }
        }
        words.push(word);
    }
    words
}

/// `None` if the field is absent.
pub(super) fn per_axis(
    lines: &Lines,
    field: &'static str,
    count: usize,
) -> Result<Option<Vec<String>>, Cause> {
    match lines.field(field).map(|value| words(&value)) {
        Some(words) if words.len() != count => {
            Err(invalid(format!("it has {count} axes, and {} {field}", words.len())))
        }
        words => Ok(words),
    }
}

/// Each axis's number, unless that is absent or NaN.
pub(super) fn numbers(
    lines: &Lines,
    field: &'static str,
    count: usize,
) -> Result<Vec<Option<f64>>, Cause> {
    let Some(words) = per_axis(lines, field, count)? else { return Ok(vec![None; count]) };
    let number = |word: &String| match word.parse::<f64>() {
        Ok(number) => Ok(Some(number).filter(|number| !number.is_nan())),
        Err(_) => Err(invalid(format!("its {field} hold \"{word}\", which is no number"))),
    };
    words.iter().map(number).collect()
}

/// The step in space along each axis that has one.
pub(super) fn directions(lines: &Lines, count: usize) -> Result<Vec<Option<Vec<f64>>>, Cause> {
    let field = "space directions";
    let Some(words) = per_axis(lines, field, count)? else { return Ok(vec![None; count]) };
    words.iter().map(|word| vector(word, field)).collect()
}

/// Reads `(1,0,0)`. It is `None` for `none`, and if every number is NaN.
pub(super) fn vector(word: &str, field: &str) -> Result<Option<Vec<f64>>, Cause> {
    if word.eq_ignore_ascii_case("none") {
        return Ok(None);
    }
    let parse = |list: &str| list.split(',').map(|part| part.trim().parse().ok()).collect();
    let list = word.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let parts: Vec<f64> = list
        .and_then(parse)
        .ok_or_else(|| invalid(format!("\"{word}\" in its {field} is no vector")))?;
    Ok(Some(parts).filter(|parts| !parts.iter().all(|part| part.is_nan())))
}

impl Lines {
    fn axis_count(&self) -> usize {
        words(&self.field("sizes").unwrap_or_default()).len()
    }

    /// Changes a field's words. A field that is absent, or has too few or too many, starts blank.
    fn edit_words(&mut self, field: &'static str, edit: impl FnOnce(&mut Vec<String>)) {
        let count = self.axis_count();
        let old = per_axis(self, field, count).ok().flatten();
        let mut words = old.clone().unwrap_or_else(|| vec![blank_word(field).into(); count]);
        edit(&mut words);
        if old.as_ref() != Some(&words) {
            self.set_field(field, &words.join(" "));
        }
    }

    pub(super) fn set_word(&mut self, field: &'static str, axis: usize, word: &str) {
        self.edit_words(field, |words| words[axis] = word.to_owned());
    }

    /// Forgets what a field says of these axes, and removes it if it then says nothing.
    pub(super) fn blank_words(&mut self, field: &'static str, axes: &[usize]) {
        let blank = blank_word(field);
        let mut is_blank = true;
        self.edit_words(field, |words| {
            axes.iter().for_each(|&axis| words[axis] = blank.into());
            is_blank = words.iter().all(|word| word.eq_ignore_ascii_case(blank));
        });
        if is_blank {
            self.remove_fields(&[field]);
        }
    }

    /// Adds an axis of size 1, of which nothing else is known.
    pub(super) fn insert_axis(&mut self, axis: usize) {
        self.edit_axes(|words, blank| words.insert(axis, blank.into()));
    }

    pub(super) fn remove_axis(&mut self, axis: usize) {
        self.edit_axes(|words, _| drop(words.remove(axis)));
    }

    fn edit_axes(&mut self, edit: impl Fn(&mut Vec<String>, &str)) {
        // The sizes count the axes, so they change last.
        for (field, blank) in PER_AXIS_FIELDS.into_iter().rev() {
            if self.field(field).is_some() {
                self.edit_words(field, |words| edit(words, blank));
            }
        }
        self.set_field("dimension", &self.axis_count().to_string());
    }
}

fn blank_word(field: &str) -> &'static str {
    let found = PER_AXIS_FIELDS.iter().find(|(name, _)| *name == field);
    found.expect("the field has a word for each axis").1
}
