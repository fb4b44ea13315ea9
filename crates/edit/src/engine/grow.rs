//! Feeds grow from seeds, which runs on the host on every path, and keeps its result.

use voxcarve_volume::{Progress, VoxelBox, try_collect};

use super::Engine;
use crate::backend::{Field, FieldShape, MaskShape};
use crate::error::Result;
use crate::plan::LabelSet;
use crate::segment::grow_seeds;
use crate::{Action, Growth, Layer, Region, SegmentError};

/// The draft's latest growth, which stands while only the edit's region changes.
pub type GrowthCache = Option<Grown>;

pub struct Grown {
    action: Action,
    bounds: VoxelBox,
    labels: Vec<u16>,
}

impl Engine {
    /// The targets of either kind of growth within `bounds`, which shrinks to where there are any.
    pub(super) fn grown_labels(
        &mut self,
        action: &Action,
        bounds: &mut VoxelBox,
        progress: &Progress,
    ) -> Result<Option<Field>> {
        let (grown_bounds, labels) = match (self.growth.take(), action) {
            (Some(grown), _) if grown.action == *action => (grown.bounds, grown.labels),
            (_, &Action::GrowSeeds { margin_mm, background }) => {
                self.grow_all(margin_mm, background, progress)?
            }
            (_, Action::GrowLabels(growth)) => self.grow_some(growth, progress)?,
            _ => return Ok(None),
        };
        *bounds = bounds.intersection(&grown_bounds);
        let shape = FieldShape::around(grown_bounds);
        let values = shape.values_of_labels(&grown_bounds, &labels)?;
        self.growth = Some(Grown { action: action.clone(), bounds: grown_bounds, labels });
        self.device.field_from_host(shape, values).map(Some)
    }

    fn grow_all(
        &mut self,
        margin_mm: f64,
        background: Option<u16>,
        progress: &Progress,
    ) -> Result<(VoxelBox, Vec<u16>)> {
        let bounds = self.box_of_growth(&!Region::Label(0), margin_mm)?;
        let seeds = self.committed_labels(&bounds)?;
        Ok((bounds, self.grow_in(&bounds, &seeds, background, progress)?))
    }

    fn grow_some(&mut self, growth: &Growth, progress: &Progress) -> Result<(VoxelBox, Vec<u16>)> {
        let background = growth.background.filter(|&label| label != 0);
        let painted = Vec::from_iter(growth.labels.iter().copied().chain(background));
        let mut all_seeds = vec![Region::Labels(painted.clone())];
        all_seeds.extend(growth.seeds.iter().map(|seeds| seeds.region.clone()));
        let bounds = self.box_of_growth(&Region::Or(all_seeds), growth.margin_mm)?;

        let grows = LabelSet::of_labels(&growth.labels);
        let outside = (1..=u16::MAX).rfind(|&label| !grows.contains(label));
        let outside = outside.expect("a valid growth leaves a number over");
        let before = self.committed_labels(&bounds)?;
        let seed_of =
            |&label: &u16| if label == 0 || grows.contains(label) { label } else { outside };
        let mut seeds = try_collect(before.iter().map(seed_of))?;
        let shape = MaskShape::new(self.scan.grid.dims());
        for further in &growth.seeds {
            let label = if further.label == 0 { outside } else { further.label };
            let mask = self.mask(&further.region, &Progress::default())?;
            let mask =
                self.device.combine(crate::backend::Combination::Or, &mask, &mask)?.download()?;
            for at @ [x, y, z] in shape.bounds_of(&mask).unwrap_or(VoxelBox::EMPTY).voxels() {
                if mask[shape.row(y, z) + x / 32] >> (x % 32) & 1 == 1 {
                    seeds[bounds.offset_of(at)] = label;
                }
            }
        }
        if !seeds.iter().any(|&label| grows.contains(label)) {
            return Err(SegmentError::NoSeeds.into());
        }

        let mut labels = self.grow_in(&bounds, &seeds, Some(outside), progress)?;
        let painted = LabelSet::of_labels(&painted);
        for (label, &before) in labels.iter_mut().zip(&before) {
            // Another label counted as outside, unless a further seed lay on it.
            if *label == 0 && !painted.contains(before) {
                *label = before;
            }
        }
        Ok((bounds, labels))
    }

    fn box_of_growth(&mut self, seeds: &Region, margin_mm: f64) -> Result<VoxelBox> {
        let grid = self.scan.grid;
        let seeds = self.mask(seeds, &Progress::default())?;
        let bounds = self.device.mask_bounds(&seeds)?.ok_or(SegmentError::NoSeeds)?;
        let margin = grid.slice_spacing_mm().map(|spacing| (margin_mm / spacing).ceil() as usize);
        Ok(bounds.grown(margin, grid.dims()))
    }

    fn committed_labels(&mut self, bounds: &VoxelBox) -> Result<Vec<u16>> {
        let texels = self.read_committed(Layer::Labels, bounds)?;
        Ok(try_collect((0..texels.len()).map(|offset| texels.bits(offset) as u16))?)
    }

    fn grow_in(
        &mut self,
        bounds: &VoxelBox,
        seeds: &[u16],
        background: Option<u16>,
        progress: &Progress,
    ) -> Result<Vec<u16>> {
        let texels = self.read_committed(Layer::Scan, bounds)?;
        let encoding = self.scan.encoding;
        let values =
            try_collect((0..texels.len()).map(|offset| encoding.decode(texels.bits(offset))))?;
        let spacing_mm = self.scan.grid.spacing_mm();
        Ok(grow_seeds(&values, seeds, bounds.size(), spacing_mm, background, progress)?)
    }
}
