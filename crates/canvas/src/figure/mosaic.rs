//! Which slices a mosaic shows, and the rows that they stand in.

use anyhow::{Result, ensure};
use vello_cpu::kurbo::Rect;
use voxcarve_volume::WorldAxis;
use voxcarve_volume::nalgebra::Point3;

use super::request::{MAX_MOSAIC_SLICES, Mosaic};
use crate::Slices;

/// A point in each slice. Only slices that the view can step to are chosen, so none is a blend of
/// two.
pub(super) fn slice_points_mm(
    mosaic: Mosaic,
    slices: &Slices,
    notes: &mut Vec<String>,
) -> Result<Vec<Point3<f64>>> {
    let Mosaic { axis, count, between_mm, .. } = mosaic;
    ensure!(
        (1..=MAX_MOSAIC_SLICES).contains(&count),
        "a mosaic has 1 to {MAX_MOSAIC_SLICES} slices, not {count}"
    );
    let (shown, total) = slices.position(axis);
    let numbers = match between_mm {
        Some([first_mm, last_mm]) => {
            let ends = [slices.slice_at(axis, first_mm)?, slices.slice_at(axis, last_mm)?];
            spread_between(ends, count as i32)
        }
        None => spread_over(total, count as i32),
    };
    if numbers.len() < count as usize {
        let found = numbers.len();
        notes.push(format!(
            "The mosaic has {found} of {count} slices, as the scan has no more there."
        ));
    }
    let step_mm = slices.step_mm(axis);
    let point_mm = |number: i32| slices.crosshair_mm() + step_mm * f64::from(number - shown);
    Ok(numbers.into_iter().map(point_mm).collect())
}

/// Slices a whole step apart, around the middle. The scan's ends, which are mostly empty, are left
/// out if there are enough others.
fn spread_over(total: i32, wanted: i32) -> Vec<i32> {
    let count = wanted.min(total);
    let exact_step = f64::from(total) / f64::from(count + 1);
    // With few slices to choose from, a whole step would leave too much of the scan out.
    if exact_step < 4.0 {
        let middle_of_part = |part| (f64::from(part) + 0.5) * f64::from(total) / f64::from(count);
        return (0..count).map(|part| middle_of_part(part) as i32).collect();
    }
    let step = exact_step as i32;
    let first = (total - step * (count - 1)) / 2;
    (0..count).map(|index| first + index * step).collect()
}

/// Slices from one to the other, in that order and as evenly as whole numbers allow.
fn spread_between([first, last]: [i32; 2], wanted: i32) -> Vec<i32> {
    let count = wanted.min((last - first).abs() + 1);
    let step = f64::from(last - first) / f64::from((count - 1).max(1));
    (0..count).map(|index| first + (step * f64::from(index)).round() as i32).collect()
}

/// The width and height of the scan as its slices show it.
pub(super) fn extent_mm(slices: &Slices, axis: WorldAxis) -> [f64; 2] {
    // Fitted into a picture one pixel wide, a slice is as wide as that pixel. Likewise for its
    // height.
    [[1, u32::MAX], [u32::MAX, 1]].map(|size| slices.fitted(axis, size).mm_per_pixel)
}

/// What each cell of a mosaic holds. Lengths with no unit are whole pixels.
pub(super) struct CellShape {
    pub extent_mm: [f64; 2],
    pub caption_height: f64,
    pub gap: f64,
}

/// Cells in reading order, as large as fit and in the middle of the area.
pub(super) fn cells(area: Rect, count: usize, columns: Option<u32>, shape: CellShape) -> Vec<Rect> {
    let CellShape { extent_mm: [width_mm, height_mm], caption_height, gap } = shape;
    let pixels_per_mm = |columns: usize| {
        let room = |length: f64, cells: usize| (length + gap) / cells as f64 - gap;
        let across = room(area.width(), columns) / width_mm;
        let down = (room(area.height(), count.div_ceil(columns)) - caption_height) / height_mm;
        across.min(down)
    };
    // Full rows look better, and are worth slightly smaller slices.
    let merit = |columns: usize| {
        let filled = count as f64 / count.next_multiple_of(columns) as f64;
        pixels_per_mm(columns) * filled
    };
    let columns = match columns {
        Some(columns) => (columns as usize).clamp(1, count),
        None => (1..=count).max_by(|&a, &b| merit(a).total_cmp(&merit(b))).unwrap_or(1),
    };
    let width = (width_mm * pixels_per_mm(columns)).floor();
    let height = (height_mm * pixels_per_mm(columns)).floor() + caption_height;
    let block_width = columns as f64 * (width + gap) - gap;
    let block_height = count.div_ceil(columns) as f64 * (height + gap) - gap;
    let block_left = area.x0 + ((area.width() - block_width) / 2.0).floor();
    let block_top = area.y0 + ((area.height() - block_height) / 2.0).floor();
    let cell = |index: usize| {
        let left = block_left + (index % columns) as f64 * (width + gap);
        let top = block_top + (index / columns) as f64 * (height + gap);
        Rect::new(left, top, left + width, top + height)
    };
    (0..count).map(cell).collect()
}
