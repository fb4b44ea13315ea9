//! Finds a grid from a SEG's own positions. Empty frames may be left out, so it may have gaps.

use dicom_dictionary_std::tags;
use nalgebra::Vector3;

use super::planes::{Footprint, Placed, Planes, TOLERANCE_VOXELS, affine, whole_index};
use crate::error::Cause;
use crate::placement::rounded;

pub(super) fn place(planes: &Planes) -> Result<Placed, Cause> {
    let positions = planes.positions()?;
    let [across, down] = planes.steps()?;
    let normal = across.cross(&down).normalize();
    if !normal.norm().is_normal() {
        return Err(Cause::Header("its orientation and spacing give a pixel no area".to_owned()));
    }
    let nearness_mm = TOLERANCE_VOXELS * across.norm().min(down.norm());
    let mut stack = positions.clone();
    stack.sort_by(|one, other| one.dot(&normal).total_cmp(&other.dot(&normal)));
    stack.dedup_by(|next, kept| (*next - *kept).dot(&normal) < nearness_mm / 10.0);
    let gaps = Vec::from_iter(stack.windows(2).map(|pair| (pair[1] - pair[0]).dot(&normal)));

    let measures = planes.file.functional_group(0, tags::PIXEL_MEASURES_SEQUENCE);
    let measure = |tag| Some(measures?.number(tag)?.abs()).filter(|&mm| mm > 0.0);
    let stated = measure(tags::SPACING_BETWEEN_SLICES);
    let least_gap = gaps.iter().copied().reduce(f64::min);
    let spacings =
        [stated, least_gap, measure(tags::SLICE_THICKNESS), gaps.is_empty().then_some(1.0)];

    let on_lattice = |step: Vector3<f64>| {
        let world_from_lattice = affine([across, down, step], stack[0]);
        let lattice_from_world = world_from_lattice.try_inverse()?;
        let footprint = |position: &Vector3<f64>| {
            Footprint::at(lattice_from_world.transform_point(&(*position).into()).coords)
        };
        Some((positions.iter().map(footprint).collect::<Option<_>>()?, world_from_lattice))
    };
    let with_spacing = |spacing_mm: f64| {
        if gaps.is_empty() {
            return on_lattice(normal * spacing_mm);
        }
        // Counted gap by gap, a rounded spacing does not add up to a slice too many.
        let count = |gap: &f64| whole_index(gap / spacing_mm).filter(|&count| count > 0);
        let steps = gaps.iter().map(count).sum::<Option<isize>>()? as f64;
        let extent = stack[stack.len() - 1] - stack[0];
        let straight = normal * extent.dot(&normal);
        let is_tilted = (extent - straight).norm() > nearness_mm;
        let tilted = is_tilted.then(|| on_lattice(extent / steps)).flatten();
        tilted.or_else(|| on_lattice(straight / steps))
    };
    let found = spacings.into_iter().flatten().find_map(|mm| Some((mm, with_spacing(mm)?)));
    let Some((spacing_mm, (footprints, world_from_lattice))) = found else {
        let problem = "its frames do not lie on one evenly spaced grid; open it as the labels of the \
                       series that it was made for";
        return Err(Cause::Unsupported(problem.to_owned()));
    };
    let mut placed = Placed::around(planes, footprints, world_from_lattice, [0; 3])?;
    if stated != Some(spacing_mm) && spacings[2] != Some(spacing_mm) {
        let mm = rounded(spacing_mm);
        placed
            .notes
            .push(format!("it states no spacing that fits its frames, so {mm} mm is taken"));
    }
    Ok(placed)
}
