//! The convex hull of a slice.

use super::bits::{Bits, Run};
use crate::error::Result;

impl Bits {
    /// The pixels of a slice that are within its convex hull.
    pub fn convex_hull(&self) -> Result<Self> {
        let mut lefts = Vec::new();
        let mut rights = Vec::new();
        for y in 0..self.dims()[1] {
            if let Some((first, last)) = self.runs(y, 0).next().zip(self.runs(y, 0).last()) {
                lefts.push([y as i64, first.xs.start as i64]);
                // Mirrored, the right side is a left side too.
                rights.push([y as i64, 1 - last.xs.end as i64]);
            }
        }
        let mut hull = Self::empty(self.dims())?;
        for ([y, left], [_, right]) in left_side(&lefts).into_iter().zip(left_side(&rights)) {
            hull.add_run(&Run { xs: left as usize..(1 - right) as usize, y: y as usize, z: 0 });
        }
        Ok(hull)
    }
}

/// For points `[y, x]` of rising y, the least whole x within their hull at each y. This is one half
/// of Andrew's monotone chain (1979).
fn left_side(points: &[[i64; 2]]) -> Vec<[i64; 2]> {
    let mut corners: Vec<[i64; 2]> = Vec::new();
    for &[y, x] in points {
        while let [.., [y0, x0], [y1, x1]] = corners[..]
            && (x1 - x0) * (y - y0) >= (x - x0) * (y1 - y0)
        {
            corners.pop();
        }
        corners.push([y, x]);
    }
    let mut side = Vec::new();
    for (&[y0, x0], &[y1, x1]) in corners.iter().zip(corners.iter().skip(1)) {
        side.extend((y0..y1).map(|y| [y, x0 - ((x0 - x1) * (y - y0)).div_euclid(y1 - y0)]));
    }
    side.extend(corners.last());
    side
}

#[cfg(test)]
mod tests {
    use voxcarve_volume::VoxelBox;

    use super::*;

    #[test]
    fn a_hull_holds_just_the_pixels_between_its_corners() {
        let dims = [41, 30, 1];
        let hull =
            Bits::of_voxels(dims, &[[20, 1, 0], [10, 15, 0], [20, 14, 0], [0, 27, 0], [40, 27, 0]]);
        let hull = hull.convex_hull().unwrap();
        for pixel @ [x, y, _] in VoxelBox::whole(dims).voxels() {
            let is_inside = (1..=27).contains(&y) && x.abs_diff(20) * 26 <= 20 * (y - 1);
            assert_eq!(hull.has(pixel), is_inside, "{pixel:?}");
        }
    }
}
