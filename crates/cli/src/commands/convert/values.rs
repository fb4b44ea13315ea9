//! How the values of a scan come onto a new grid.

use anyhow::Result;
use voxcarve_document::regrid::Regridder;
use voxcarve_edit::Interpolation;
use voxcarve_io::Scan;
use voxcarve_raycast::ScanProfile;
use voxcarve_volume::{GridMap, Progress};

use crate::cli::{note, readable};

/// A larger scan is not profiled just to warn that it looks like labels, as that is slow.
const QUICKLY_PROFILED_VOXELS: usize = 1 << 25;

#[derive(clap::Args)]
pub(super) struct ValueArgs {
    /// Resample by nearest neighbour and not linearly, as labels need
    #[arg(long)]
    nearest: bool,
    /// The value of voxels that the scan does not reach; otherwise that of its empty space
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    background: Option<f64>,
}

impl ValueArgs {
    /// Whether a new voxel may lie between the values of several old ones.
    pub fn blends(&self, map: &GridMap) -> bool {
        !self.nearest && !map.keeps_centres()
    }

    /// The scan on the new grid, and what to say of its values.
    pub fn regrid(
        &self,
        regridder: &mut Regridder,
        scan: &Scan,
        progress: &Progress,
    ) -> Result<(Scan, String)> {
        let map = *regridder.map();
        let interpolation =
            if self.nearest { Interpolation::Nearest } else { Interpolation::Linear };
        let background = look_at_values(self, scan, &map)?;
        let scan = regridder.scan(scan, &[], interpolation, background, progress)?;
        let mut text = describe_method(regridder, interpolation);
        if !map.is_covered() {
            text += &describe_background(background, &scan);
        }
        Ok((scan, text))
    }
}

pub(super) fn describe_method(regridder: &Regridder, interpolation: Interpolation) -> String {
    let backend = regridder.backend();
    if regridder.map().keeps_lattice() {
        "with no value changed".to_owned()
    } else if interpolation == Interpolation::Nearest {
        format!("resampled by nearest neighbour ({backend})")
    } else {
        format!("resampled linearly ({backend})")
    }
}

/// Says what was written, which in a file of integers may be far from what was asked for.
fn describe_background(asked_for: f64, scan: &Scan) -> String {
    let scaling = scan.scaling();
    let held = scaling.value(scan.encoding().nearest(scaling.stored(asked_for)).into());
    let is_as_asked = (held - asked_for).abs() <= asked_for.abs() * 1e-6;
    if is_as_asked || !scan.encoding().is_integer() {
        return format!("; the background is {asked_for}");
    }
    format!("; the background is {}, as this file cannot hold {asked_for}", readable(held))
}

/// Returns the background, and warns of labels that are about to be blended.
fn look_at_values(args: &ValueArgs, scan: &Scan, map: &GridMap) -> Result<f64> {
    let needs_background = args.background.is_none() && !map.is_covered();
    let is_blended = args.blends(map);
    let is_worth_a_warning = is_blended && scan.grid().voxel_count() <= QUICKLY_PROFILED_VOXELS;
    if !needs_background && !is_worth_a_warning {
        return Ok(args.background.unwrap_or_default());
    }
    let frame = scan.try_frame(0)?;
    let profile = ScanProfile::of(&frame);
    let range = profile.range();
    let is_mask = || (0..frame.grid().voxel_count()).all(|at| range.contains(&frame.value_at(at)));
    if is_blended && (profile.is_atlas() || is_mask()) {
        note("this looks like a label file, whose numbers are blended unless you add --nearest");
    }
    // Even where labels fill all of a file, the space around it has none.
    let is_labels = args.nearest && range.iter().all(|end| *end >= 0.0 && end.fract() == 0.0);
    Ok(args.background.unwrap_or(if is_labels { 0.0 } else { profile.background() }))
}
