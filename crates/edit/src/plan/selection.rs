//! The intersection of everything that one pass over bricks can test as it goes.

use std::sync::Arc;

use voxcarve_volume::{BRICK_EDGE, BrickGrid, VoxelBox};

use super::stroke::Strokes;
use super::{LabelSet, Plane, ScanInfo, SegmentIndex, StoredRange};
use crate::backend::Mask;
use crate::{Edit, InvalidEdit, Region, Stroke};

/// Strokes, ranges, planes and labels are fused into the kernel that writes. Whatever else a region
/// holds is first evaluated into the mask.
#[derive(Debug, Default)]
pub struct Selection {
    /// No voxel outside this is selected.
    pub bounds: VoxelBox,
    pub strokes: Option<Strokes>,
    pub inside: Option<StoredRange>,
    pub outside: Option<StoredRange>,
    pub planes: Vec<Plane>,
    pub labels: Option<LabelSet>,
    pub mask: Option<Arc<Mask>>,
}

/// What becomes of a stroke that stands at the top of a region, or directly in a top `and`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Softness {
    /// Its weight fades toward its edge.
    Kept,
    /// It selects the voxels where its weight is at least a half, as a more deeply nested one does.
    Hardened,
}

impl Selection {
    pub fn of_box(bounds: VoxelBox) -> Self {
        Self { bounds, ..Self::default() }
    }

    /// Plans a region, leaving out the first `applied_points` of its top stroke, and returns the
    /// parts that need a mask.
    pub fn plan<'a>(
        region: &'a Region,
        softness: Softness,
        applied_points: usize,
        scan: &ScanInfo,
    ) -> Result<(Self, Vec<&'a Region>), InvalidEdit> {
        let mut selection = Self::of_box(scan.grid.bounds());
        let mut masked_parts = Vec::new();
        for part in top_parts(region) {
            match part {
                Region::Stroke(stroke) => {
                    selection.add_stroke(stroke, softness, applied_points, scan)?
                }
                _ => selection.add(part, scan, &mut masked_parts)?,
            }
        }
        selection.strokes.iter_mut().for_each(Strokes::sort_by_brick);
        selection.bounds =
            selection.planes.iter().fold(selection.bounds, |bounds, plane| plane.clip(bounds));
        Ok((selection, masked_parts))
    }

    fn add<'a>(
        &mut self,
        region: &'a Region,
        scan: &ScanInfo,
        masked_parts: &mut Vec<&'a Region>,
    ) -> Result<(), InvalidEdit> {
        if let Some(labels) = LabelSet::of(region) {
            self.keep_labels(labels);
            return Ok(());
        }
        match region {
            Region::All => {}
            Region::And(parts) => {
                parts.iter().try_for_each(|part| self.add(part, scan, masked_parts))?
            }
            Region::Stroke(stroke) => self.add_stroke(stroke, Softness::Hardened, 0, scan)?,
            &Region::Range { min, max } if !scan.has_exact_values => {
                self.keep_inside(StoredRange::of_values(min, max, scan), scan)
            }
            &Region::HalfSpace { point_mm, normal } => {
                self.planes.push(Plane::new(point_mm, normal, &scan.grid))
            }
            &Region::Box { min_mm, max_mm } => {
                self.planes.extend(Plane::of_box(min_mm, max_mm, &scan.grid))
            }
            Region::Not(inner) => match **inner {
                Region::Range { min, max } if self.outside.is_none() && !scan.has_exact_values => {
                    self.outside = StoredRange::of_values(min, max, scan);
                }
                _ => masked_parts.push(region),
            },
            _ => masked_parts.push(region),
        }
        Ok(())
    }

    fn add_stroke(
        &mut self,
        stroke: &Stroke,
        softness: Softness,
        applied_points: usize,
        scan: &ScanInfo,
    ) -> Result<(), InvalidEdit> {
        let hardened;
        let stroke = if softness == Softness::Hardened && stroke.hardness < 1.0 {
            // The weight is a half midway through the fade.
            let radius_mm = stroke.radius_mm * (1.0 + stroke.hardness) / 2.0;
            hardened = Stroke { points_mm: stroke.points_mm.clone(), radius_mm, hardness: 1.0 };
            &hardened
        } else {
            stroke
        };
        let bounds =
            self.strokes.get_or_insert_default().add(stroke, applied_points, &scan.grid)?;
        self.bounds = self.bounds.intersection(&bounds);
        Ok(())
    }

    /// Narrows the selection to some labels.
    pub fn keep_labels(&mut self, labels: LabelSet) {
        self.labels = Some(match &self.labels {
            Some(earlier) => earlier.intersection(&labels),
            None => labels,
        });
    }

    /// Narrows the selection to a range, where `None` is the empty one.
    pub fn keep_inside(&mut self, range: Option<StoredRange>, scan: &ScanInfo) {
        self.inside = match self.inside {
            Some(inside) => range.and_then(|range| range.intersection(&inside, scan.encoding)),
            None => range,
        };
        if self.inside.is_none() {
            self.bounds = VoxelBox::EMPTY;
        }
    }

    /// The bricks that may hold a selected voxel, in rising order.
    pub fn bricks(&self, scan: &ScanInfo) -> Vec<u32> {
        let bricks = scan.grid.bricks();
        let in_bounds = |&brick: &u32| !bricks.bounds(brick).intersection(&self.bounds).is_empty();
        match &self.strokes {
            Some(strokes) => strokes.bricks().filter(in_bounds).collect(),
            None => bricks_in(&self.bounds, bricks),
        }
    }

    /// The segments near each of `bricks`.
    pub fn segment_index(&self, bricks: &[u32]) -> SegmentIndex {
        self.strokes.as_ref().map(|strokes| strokes.index(bricks)).unwrap_or_default()
    }
}

/// As [`BrickGrid::touching`], a whole row at a time, which is several times as fast.
fn bricks_in(bounds: &VoxelBox, bricks: BrickGrid) -> Vec<u32> {
    let [across, down, _] = bricks.counts();
    let touched = VoxelBox {
        min: bounds.min.map(|at| at / BRICK_EDGE),
        end: if bounds.is_empty() { [0; 3] } else { bounds.end.map(|at| at.div_ceil(BRICK_EDGE)) },
    };
    let mut listed = Vec::with_capacity(touched.voxel_count());
    for (y, z) in touched.rows() {
        let row = (z * down + y) * across;
        listed.extend((row + touched.min[0]) as u32..(row + touched.end[0]) as u32);
    }
    listed
}

fn top_parts(region: &Region) -> &[Region] {
    match region {
        Region::And(parts) => parts,
        _ => std::slice::from_ref(region),
    }
}

/// How many points are applied already, if `edit` is `earlier` with points added to its stroke.
/// Each must have just one stroke, at the top of its region.
pub fn applied_points(earlier: &Edit, edit: &Edit) -> Option<usize> {
    let before = top_parts(&earlier.region);
    let now = top_parts(&edit.region);
    if earlier.action != edit.action
        || earlier.strength != edit.strength
        || before.len() != now.len()
    {
        return None;
    }
    let mut applied = None;
    for pair in before.iter().zip(now) {
        match pair {
            (Region::Stroke(before), Region::Stroke(now)) => {
                let is_longer = before.radius_mm == now.radius_mm
                    && before.hardness == now.hardness
                    && now.points_mm.starts_with(&before.points_mm);
                if !is_longer || applied.replace(before.points_mm.len()).is_some() {
                    return None;
                }
            }
            (before, now) if before == now => {}
            _ => return None,
        }
    }
    applied
}
