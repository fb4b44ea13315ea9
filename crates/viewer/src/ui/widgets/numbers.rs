//! Sliders and fields for numbers.

use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{DragValue, Slider, SliderClamping, Ui};
use voxcarve_volume::nalgebra::Point3;

use super::controls::{row, slider};
use super::number_text::{as_typed, finite, rounded};

/// Units from the largest down, each with its size in the first.
type Units = [(&'static str, f64)];

const LENGTHS: &Units = &[("mm", 1.0), ("µm", 1e-3), ("nm", 1e-6)];
const VOLUMES: &Units = &[("mL", 1.0), ("µL", 1e-3), ("nL", 1e-6), ("pL", 1e-9), ("fL", 1e-12)];

/// A slider from 0 to 1 that reads as a percentage.
pub fn percent(share: &mut f64) -> Slider<'_> {
    Slider::new(share, 0.0..=1.0)
        .custom_formatter(|share, _| format!("{:.0} %", share * 100.0))
        .custom_parser(|text| Some(finite(text.trim_end_matches(['%', ' ']))? / 100.0))
}

/// A slider for a length, which is logarithmic unless it can be negative.
pub fn millimetres(mm: &mut f64, range: RangeInclusive<f64>) -> Slider<'_> {
    quantity(mm, range, LENGTHS)
}

/// A logarithmic slider for a volume.
pub fn millilitres(ml: &mut f64, range: RangeInclusive<f64>) -> Slider<'_> {
    quantity(ml, range, VOLUMES)
}

/// A volume to three digits, in the largest unit of which it is at least one.
pub fn volume(ml: f64) -> String {
    let (unit, size) = largest_unit(ml, VOLUMES);
    format!("{} {unit}", rounded(ml / size, 0.0))
}

fn largest_unit(amount: f64, units: &Units) -> (&'static str, f64) {
    *units.iter().find(|(_, size)| amount >= *size).unwrap_or(&units[units.len() - 1])
}

/// It reads in the largest unit that its range reaches, and any of them can be typed.
fn quantity<'a>(amount: &'a mut f64, range: RangeInclusive<f64>, units: &'a Units) -> Slider<'a> {
    let greatest = *range.end();
    let logarithmic = *range.start() > 0.0;
    let (unit, size) = largest_unit(greatest, units);
    Slider::new(amount, range)
        .logarithmic(logarithmic)
        .custom_formatter(move |amount, _| {
            let span = if logarithmic { amount * 3.0 } else { greatest / 5.0 };
            format!("{} {unit}", rounded(amount / size, span / size))
        })
        .custom_parser(move |text| {
            let text = text.trim().to_lowercase().replace('u', "µ");
            let named = |&(unit, size): &(&str, f64)| {
                Some(finite(text.strip_suffix(&unit.to_lowercase())?)? * size)
            };
            units.iter().find_map(named).or_else(|| Some(finite(&text)? * size))
        })
}

/// A range of the scan's values, with room to move in even if the scan is constant.
pub fn spread([least, greatest]: [f64; 2]) -> [f64; 2] {
    let room = if least == 0.0 { 1.0 } else { least.abs() };
    if greatest > least { [least, greatest] } else { [least - room, least + room] }
}

/// The width of that [`spread`].
pub fn span(range: [f64; 2]) -> f64 {
    let [least, greatest] = spread(range);
    greatest - least
}

/// A slider over the scan's values. A value beyond them can be typed.
pub fn scan_value(value: &mut f64, range: [f64; 2]) -> Slider<'_> {
    let [least, greatest] = spread(range);
    Slider::new(value, least..=greatest)
        .clamping(SliderClamping::Never)
        .custom_formatter(move |value, _| as_typed(value, greatest - least))
        .custom_parser(finite)
}

/// A number to drag or type, with the precision that suits values spread over `span`.
pub fn number(value: &mut f64, span: f64) -> DragValue<'_> {
    DragValue::new(value)
        .speed(span / 500.0)
        .custom_formatter(move |value, _| rounded(value, span))
        .custom_parser(finite)
}

/// The span that makes a [`number`] fine enough for a position among voxels of this size.
pub fn position_span(voxel_mm: f64) -> f64 {
    (300.0 * voxel_mm).clamp(0.1, 99.0)
}

/// A row with a [`number`] for each coordinate of a point. Returns whether one changed.
pub fn coordinates(
    ui: &mut Ui,
    label: &str,
    tip: &str,
    point: &mut Point3<f64>,
    span: f64,
) -> bool {
    row(ui, label, tip, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.spacing_mut().button_padding.x = 2.0;
        ui.spacing_mut().interact_size.x = ((ui.available_width() - 6.0) / 3.0).floor();
        let changed = [0, 1, 2].map(|axis| {
            ui.add(number(&mut point[axis], span).update_while_editing(false)).changed()
        });
        changed.contains(&true)
    })
}

/// A number to drag or type within limits. Left to itself, egui takes "nan" for the upper one.
pub fn bounded<T: Numeric>(value: &mut T, limits: RangeInclusive<T>) -> DragValue<'_> {
    DragValue::new(value).range(limits).custom_parser(finite)
}

/// A range of values with no limit at either end.
pub const OPEN_RANGE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// A slider for each end of a range of the scan's values. Returns whether either moved.
pub fn range_sliders(ui: &mut Ui, labels: [&str; 2], ends: &mut [f64; 2], scan: [f64; 2]) -> bool {
    let mut moved = false;
    for (end, tip) in ["The least value", "The greatest value"].into_iter().enumerate() {
        let mut value = if ends[end].is_finite() { ends[end] } else { scan[end] };
        // A half-typed number would push the other end away.
        let control = scan_value(&mut value, scan).update_while_editing(false);
        if slider(ui, labels[end], tip, control) {
            move_end(ends, end, value, scan);
            moved = true;
        }
    }
    moved
}

/// Moves one end of a range, which pushes the other. An end that reaches the scan's least or
/// greatest value becomes infinite, so that rounding drops no voxels there and a recipe suits other
/// scans.
pub fn move_end(ends: &mut [f64; 2], end: usize, value: f64, scan: [f64; 2]) {
    *ends = match end {
        0 => [if value > scan[0] { value } else { OPEN_RANGE[0] }, ends[1].max(value)],
        _ => [ends[0].min(value), if value < scan[1] { value } else { OPEN_RANGE[1] }],
    };
}
