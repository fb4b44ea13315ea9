//! Puts a SEG's frames on the lattice of its scan, which knows the slices that the SEG leaves out.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use dicom_dictionary_std::tags;
use nalgebra::{Matrix4, Vector3};
use voxcarve_volume::Grid;

use super::super::flip_lps_and_ras;
use super::planes::{Footprint, Placed, Planes, TOLERANCE_VOXELS, affine, whole_index};
use crate::Header;
use crate::formats::dicom::DicomHeader;

/// `None` if they do not lie on it.
pub(super) fn place(planes: &Planes, scan: &Header) -> Option<Placed> {
    let grid = scan.grid();
    let series = scan.original_as::<DicomHeader>();
    if !series.is_some_and(|series| refers_to(planes, series)) && skips_slices(planes, grid) {
        return None;
    }
    match series {
        Some(series) if series.is_resampled => {
            on_resampled_slices(planes, grid, series).or_else(|| by_position(planes, grid))
        }
        Some(series) => by_position(planes, grid).or_else(|| by_reference(planes, grid, series)),
        None => by_position(planes, grid),
    }
}

fn refers_to(planes: &Planes, series: &DicomHeader) -> bool {
    let uid = series.data_set.text(tags::SERIES_INSTANCE_UID);
    let referenced = planes.file.items(tags::REFERENCED_SERIES_SEQUENCE);
    referenced.iter().any(|item| item.text(tags::SERIES_INSTANCE_UID) == uid)
}

/// Whether it was made for thicker slices, and would leave stripes on this scan. The stated spacing
/// cannot tell that alone, as some programs give the thickness of overlapping slices there.
fn skips_slices(planes: &Planes, scan: &Grid) -> bool {
    let measures = planes.file.functional_group(0, tags::PIXEL_MEASURES_SEQUENCE);
    let stated_mm = measures.and_then(|measures| measures.number(tags::SPACING_BETWEEN_SLICES));
    let (Some(stated_mm), Some(scan), Ok(positions)) =
        (stated_mm, in_frames_order(planes, scan), planes.positions())
    else {
        return false;
    };
    let stride = whole_index(stated_mm.abs() / scan.slice_spacing_mm()[2]).unwrap_or(1);
    let slice_of = |position| whole_index(voxel_at(&scan, position).z.round()).unwrap_or(0);
    let slices = Vec::from_iter(BTreeSet::from_iter(positions.into_iter().map(slice_of)));
    let is_on_stride = |slice: &isize| (slice - slices[0]) % stride == 0;
    stride > 1 && slices.len() > 1 && slices.iter().all(is_on_stride)
}

fn by_position(planes: &Planes, scan: &Grid) -> Option<Placed> {
    let scan = in_frames_order(planes, scan)?;
    let positions = planes.positions().ok()?;
    let footprints = positions.iter().map(|position| Footprint::at(voxel_at(&scan, *position)));
    let footprints: Vec<_> = footprints.collect::<Option<_>>()?;
    let slices = 0..scan.dims()[2] as isize;
    footprints.iter().find(|footprint| slices.contains(&footprint.slices.start))?;
    Placed::around(planes, footprints, *scan.world_from_voxel(), scan.dims()).ok()
}

/// Programs built on ITK drop a gantry's tilt, so their positions are off and their references right.
fn by_reference(planes: &Planes, scan: &Grid, series: &DicomHeader) -> Option<Placed> {
    let [columns, rows, depth] = scan.dims();
    let has_scans_axes = planes.steps().is_err() || in_frames_order(planes, scan) == Some(*scan);
    if planes.size != [columns, rows] || !has_scans_axes || !series.has_distinct_uids() {
        return None;
    }
    let slices = series.slices.iter().enumerate();
    let by_source: HashMap<_, _> = slices
        .map(|(at, slice)| ((slice.sop_instance_uid.clone(), slice.frame_number), at % depth))
        .collect();
    let footprint = |frame| {
        let derivation = planes.file.functional_group(frame, tags::DERIVATION_IMAGE_SEQUENCE)?;
        let [source] = derivation.items(tags::SOURCE_IMAGE_SEQUENCE) else { return None };
        if source.text(tags::SPATIAL_LOCATIONS_PRESERVED).is_some_and(|answer| answer != "YES") {
            return None;
        }
        let uid = source.text(tags::REFERENCED_SOP_INSTANCE_UID)?;
        let number = source.integer(tags::REFERENCED_FRAME_NUMBER).map(|number| number as usize);
        let slice = by_source.get(&(uid.clone(), number)).or_else(|| by_source.get(&(uid, None)));
        slice.map(|&slice| Footprint { corner: [0; 2], slices: slice as isize..slice as isize + 1 })
    };
    let footprints = (0..planes.count).map(footprint).collect::<Option<_>>()?;
    let mut placed =
        Placed::around(planes, footprints, *scan.world_from_voxel(), scan.dims()).ok()?;
    let note = "its positions do not fit the scan, so each frame is on the slice that it refers to";
    placed.notes.push(note.to_owned());
    Some(placed)
}

/// Each slice of the grid takes the frames of the nearest slice of the series.
fn on_resampled_slices(planes: &Planes, scan: &Grid, series: &DicomHeader) -> Option<Placed> {
    let scan = in_frames_order(planes, scan)?;
    let height = |lps_mm: [f64; 3]| voxel_at(&scan, flip_lps_and_ras(lps_mm.into())).z;
    let heights = series.slices.iter().map(|slice| slice.position_lps_mm.map(height));
    let mut heights: Vec<_> = heights.collect::<Option<_>>()?;
    heights.sort_by(f64::total_cmp);
    heights.dedup_by(|next, kept| *next - *kept < 1e-3);
    let footprint = |position: Vector3<f64>| {
        let voxel = voxel_at(&scan, position);
        let corner = [whole_index(voxel.x)?, whole_index(voxel.y)?];
        Some(Footprint { corner, slices: slices_nearest_to(voxel.z, &heights, scan.dims()[2])? })
    };
    let footprints = planes.positions().ok()?.into_iter().map(footprint).collect::<Option<_>>()?;
    let mut placed =
        Placed::around(planes, footprints, *scan.world_from_voxel(), scan.dims()).ok()?;
    let note =
        "the scan was resampled, so each slice has the segments of the nearest one in its series";
    placed.notes.push(note.to_owned());
    Some(placed)
}

/// The slices of a grid that are nearer to `height` than to the others of the sorted `heights`.
fn slices_nearest_to(height: f64, heights: &[f64], depth: usize) -> Option<Range<isize>> {
    let distance = |at: &usize| (heights[*at] - height).abs();
    let nearest = (0..heights.len()).min_by(|one, other| distance(one).total_cmp(&distance(other)));
    let at = nearest.filter(|at| distance(at) <= TOLERANCE_VOXELS)?;
    let first_from = |at: usize| match at {
        0 => 0,
        _ if at == heights.len() => depth as isize,
        _ => (heights[at - 1].midpoint(heights[at]).ceil() as isize).clamp(0, depth as isize),
    };
    Some(first_from(at)..first_from(at + 1))
}

fn voxel_at(grid: &Grid, position: Vector3<f64>) -> Vector3<f64> {
    grid.voxel_from_world().transform_point(&position.into()).coords
}

/// The scan's voxels, ordered so that the first two axes are the frames' columns and rows. `None` if
/// those do not step from voxel to voxel.
fn in_frames_order(planes: &Planes, scan: &Grid) -> Option<Grid> {
    let steps = planes.steps().ok()?.map(|step| scan.voxel_from_world().transform_vector(&step));
    let [across, down] = steps.map(|step| step.iamax());
    let order =
        [across, down, (0..3).find(|axis| across != down && ![across, down].contains(axis))?];
    let mut axes = order.map(|axis| Vector3::ith(axis, 1.0));
    let mut origin = Vector3::zeros();
    for (axis, step) in steps.iter().enumerate() {
        if step[order[axis]] < 0.0 {
            origin += axes[axis] * (scan.dims()[order[axis]] - 1) as f64;
            axes[axis] = -axes[axis];
        }
        let drift = (step - axes[axis]).norm() * planes.size[axis] as f64;
        if !(0.0..=TOLERANCE_VOXELS).contains(&drift) {
            return None;
        }
    }
    let scan_from_ordered = affine(axes, origin);
    if scan_from_ordered == Matrix4::identity() {
        return Some(*scan);
    }
    Grid::new(order.map(|axis| scan.dims()[axis]), scan.world_from_voxel() * scan_from_ordered).ok()
}
