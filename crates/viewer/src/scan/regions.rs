//! Short ways to build the regions that tools share.

use voxcarve_edit::Region;

/// A region within limits. The result is one flat `and`, in which a stroke stays soft.
pub fn limited(region: Region, limits: impl IntoIterator<Item = Region>) -> Region {
    let mut parts = match region {
        Region::And(parts) => parts,
        region => vec![region],
    };
    parts.extend(limits);
    if parts.len() == 1 { parts.remove(0) } else { Region::And(parts) }
}

/// The voxels with a value between two others, of which either may be infinite.
pub fn value_range(ends: [f64; 2]) -> Region {
    let [min, max] = finite_ends(ends);
    Region::Range { min, max }
}

/// The ends of a range as a region has them, where an infinite one is left out.
pub(super) fn finite_ends(ends: [f64; 2]) -> [Option<f64>; 2] {
    ends.map(|end| Some(end).filter(|end| end.is_finite()))
}

/// A region made larger by a distance, or smaller by a negative one.
pub fn grown(region: Region, mm: f64) -> Region {
    Region::Grow { of: Box::new(region), mm }
}

/// The one label that all of a region's voxels have, if its form says so.
pub(super) fn only_label(region: &Region) -> Option<u16> {
    match region {
        Region::Label(label) => Some(*label),
        Region::And(parts) => parts.iter().find_map(only_label),
        _ => None,
    }
}
