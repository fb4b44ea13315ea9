//! Euclidean distances on a slice, from each pixel to the nearest on the other side of an outline.
//!
//! Distances within columns come first, and each row then takes the lower envelope of their parabolas
//! (Felzenszwalb and Huttenlocher, 2012). Both sides share one pass, since no pixel needs to look
//! past the ends of its own run.

use voxcarve_volume::{OutOfMemory, check_room, try_zeros};

use super::stack::Plane;

/// Each pixel's distance to the nearest on the other side. If all pixels are on one side, the
/// distances are about the window's extent.
pub(super) fn distances_mm(
    size @ [width, height]: [usize; 2],
    plane: &Plane,
    inside: &[bool],
) -> Result<Vec<f32>, OutOfMemory> {
    let [column_mm, row_mm] = plane.spacing_mm;
    let extent_mm = width as f32 * column_mm + height as f32 * row_mm;
    let mut distances_mm = try_zeros(inside.len())?;
    if plane.cosine != 0.0 {
        check_room(size_of_val(&distances_mm[..]))?;
        sheared(size, plane, inside, extent_mm, &mut distances_mm);
        return Ok(distances_mm);
    }
    within_columns(width, row_mm, inside, extent_mm, &mut distances_mm);
    let mut envelope = Vec::new();
    for (row, inside) in distances_mm.chunks_mut(width).zip(inside.chunks(width)) {
        let mut start = 0;
        for run in inside.chunk_by(bool::eq) {
            let end = start + run.len();
            let is_bounded = [start > 0, end < width];
            along_run(&mut row[start..end], is_bounded, column_mm, &mut envelope);
            start = end;
        }
    }
    Ok(distances_mm)
}

fn within_columns(width: usize, row_mm: f32, inside: &[bool], extent_mm: f32, out: &mut [f32]) {
    out.fill(extent_mm);
    let mut carry = |from: usize, to: usize| {
        let rows = [from, to].map(|row| row * width..(row + 1) * width);
        let sides = inside[rows[0].clone()].iter().zip(&inside[rows[1].clone()]);
        let [from, to] = out.get_disjoint_mut(rows).expect("the rows differ");
        for ((from, to), (side, other_side)) in from.iter().zip(to).zip(sides) {
            let carried = row_mm + if side == other_side { *from } else { 0.0 };
            *to = if carried < *to { carried } else { *to };
        }
    };
    let height = inside.len() / width;
    (1..height).for_each(|row| carry(row - 1, row));
    (1..height).rev().for_each(|row| carry(row, row - 1));
}

/// The squared distance, in columns, to what is nearest in one column.
struct Parabola {
    column: f64,
    height: f64,
    /// The column from which it is lower than those before it.
    lowest_from: f64,
}

/// Turns a run's distances within columns into true ones. `is_bounded` says at which of its ends the
/// other side begins.
fn along_run(run: &mut [f32], is_bounded: [bool; 2], column_mm: f32, envelope: &mut Vec<Parabola>) {
    envelope.clear();
    let mut add = |column: f64, height: f64| {
        let mut lowest_from = f64::NEG_INFINITY;
        while let Some(last) = envelope.last() {
            let rise = height - last.height + (column - last.column) * (column + last.column);
            let twice_apart = 2.0 * (column - last.column);
            if rise > last.lowest_from * twice_apart {
                lowest_from = rise / twice_apart;
                break;
            }
            envelope.pop();
        }
        envelope.push(Parabola { column, height, lowest_from });
    };
    if is_bounded[0] {
        add(-1.0, 0.0);
    }
    let columns_per_mm = 1.0 / f64::from(column_mm);
    for (column, &distance_mm) in (0..).zip(run.iter()) {
        let distance = f64::from(distance_mm) * columns_per_mm;
        add(f64::from(column), distance * distance);
    }
    if is_bounded[1] {
        add(run.len() as f64, 0.0);
    }
    let mut lowest = 0;
    for (column, distance_mm) in (0..).map(f64::from).zip(run) {
        while envelope.get(lowest + 1).is_some_and(|next| next.lowest_from <= column) {
            lowest += 1;
        }
        let across = column - envelope[lowest].column;
        *distance_mm = ((across * across + envelope[lowest].height) as f32).sqrt() * column_mm;
    }
}

/// The same distances where rows and columns are not at right angles. There another column passes
/// closest to a pixel at a different row, so the search tries that column's pixels around that row.
fn sheared(
    [width, height]: [usize; 2],
    plane: &Plane,
    inside: &[bool],
    extent_mm: f32,
    out: &mut [f32],
) {
    let [column_mm, row_mm] = plane.spacing_mm;
    let sine = plane.sine();
    let columns_of_side = [false, true].map(|side| {
        let rows = |column: usize| -> Vec<f32> {
            let on_side = (0..height).filter(|row| inside[row * width + column] == side);
            on_side.map(|row| row as f32).collect()
        };
        (0..width).map(rows).collect::<Vec<_>>()
    });
    for (offset, distance_mm) in out.iter_mut().enumerate() {
        let column = offset % width;
        let row = (offset / width) as f32;
        let columns = &columns_of_side[usize::from(!inside[offset])];
        let mut least_squared = extent_mm * extent_mm;
        for step in 0..width {
            if (step as f32 * column_mm * sine).powi(2) >= least_squared {
                break;
            }
            for other in [column.wrapping_sub(step), column + step] {
                let Some(targets) = columns.get(other) else { continue };
                let across_mm = (other as f32 - column as f32) * column_mm;
                let nearest_row = row - across_mm * plane.cosine / row_mm;
                let after = targets.partition_point(|&target| target < nearest_row);
                for target in targets[after.saturating_sub(1)..].iter().take(2) {
                    let down_mm = (target - row) * row_mm;
                    least_squared = least_squared.min(plane.squared_length(across_mm, down_mm));
                }
            }
        }
        *distance_mm = least_squared.sqrt();
    }
}
