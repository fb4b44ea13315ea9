//! The keys that describe a whole segmentation.

use voxcarve_volume::Grid;

use crate::formats::nrrd::{Lines, number_text};

pub(super) const PREFIX: &str = "Segmentation_";

/// Where the file's first voxel is on the grid of the scan that was segmented.
const OFFSET: &str = "Segmentation_ReferenceImageExtentOffset";
const PARAMETERS: &str = "Segmentation_ConversionParameters";
const REPRESENTATIONS: &str = "Segmentation_ContainedRepresentationNames";

/// Later versions of Slicer say "source" for "master", and read both.
const MASTER: &str = "Segmentation_MasterRepresentation";
const SOURCE: &str = "Segmentation_SourceRepresentation";

/// Those that Slicer writes. It fills them with numbers and its own words.
pub(super) const KNOWN: [&str; 5] = [OFFSET, PARAMETERS, REPRESENTATIONS, MASTER, SOURCE];

/// The conversion parameter that holds the scan's grid, which Slicer's editor paints on.
const GEOMETRY: &str = "Reference image geometry|";

pub(super) fn has_any(lines: &Lines) -> bool {
    lines.all.iter().filter_map(|line| line.key()).any(|key| key.starts_with(PREFIX))
}

/// Makes a header a segmentation's. `unit_mm` is its unit of length, which Slicer does not read.
pub(super) fn add(lines: &mut Lines, scan: &Grid, unit_mm: f64) {
    lines.require_version_4();
    lines.set_value_of(REPRESENTATIONS, "Binary labelmap|");
    lines.set_value_of(PARAMETERS, &format!("{}&", geometry_parameter(scan, unit_mm)));
    lines.set_value_of(MASTER, "Binary labelmap");
    lines.set_value_of(OFFSET, "0 0 0");
}

/// For a box that starts at voxel `first` of the present one.
pub(super) fn move_box(lines: &mut Lines, first: [isize; 3]) {
    if first == [0; 3] || !has_any(lines) {
        return;
    }
    let old = lines.value_of(OFFSET).and_then(|value| numbers::<i32, 3>(&value));
    let moved = old.unwrap_or_default().into_iter().zip(first);
    let moved = moved.map(|(old, first)| (old as isize + first).to_string());
    lines.set_value_of(OFFSET, &Vec::from_iter(moved).join(" "));
}

/// For labels that were resampled, and so belong to another grid.
pub(super) fn set_grid(lines: &mut Lines, grid: &Grid, unit_mm: f64) {
    if lines.value_of(OFFSET).is_some() {
        lines.set_value_of(OFFSET, "0 0 0");
    }
    if let Some(parameters) = lines.value_of(PARAMETERS) {
        let geometry = geometry_parameter(grid, unit_mm);
        let replace = |old| if str::starts_with(old, GEOMETRY) { geometry.as_str() } else { old };
        let parameters = Vec::from_iter(parameters.split('&').map(replace));
        lines.set_value_of(PARAMETERS, &parameters.join("&"));
    }
}

/// A name, a value and a description. The value is the affine in RAS, row by row, and an extent.
fn geometry_parameter(grid: &Grid, unit_mm: f64) -> String {
    let rows = grid.world_from_voxel().append_scaling(1.0 / unit_mm).transpose();
    let extent = grid.dims().into_iter().flat_map(|size| [0.0, (size - 1) as f64]);
    let numbers = Vec::from_iter(rows.iter().copied().chain(extent).map(number_text));
    format!("{GEOMETRY}{};|The grid of the scan that was segmented.", numbers.join(";"))
}

/// `None` unless the value is just this many numbers.
pub(super) fn numbers<T: std::str::FromStr, const N: usize>(value: &str) -> Option<[T; N]> {
    let numbers: Option<Vec<T>> = value.split_whitespace().map(|word| word.parse().ok()).collect();
    numbers?.try_into().ok()
}
