//! Gathers the seeds of either kind of growth, numbers their labels and finds their box.

use voxcarve_volume::{Progress, VoxelBox};

use super::Engine;
use crate::backend::seeds::{OUTSIDE, SeededVoxels};
use crate::backend::{Channel, Field, FieldShape};
use crate::error::Result;
use crate::segment::{GrowthPlan, MAX_CELLS, grow_seeds};
use crate::{Action, Growth, LabelExtent, Region, Seeds, SegmentError};

/// The boxes of a growth's further seeds, in order. While a stroke is drawn, only its own changes.
pub type SeedBoxes = Vec<SeedBox>;

pub struct SeedBox {
    region: Region,
    bounds: VoxelBox,
}

/// Labels as the numbers that the back ends know their seeds by.
struct Numbering {
    number_of_label: Vec<u16>,
    label_of_number: Vec<u16>,
}

impl Numbering {
    /// Every label that does not grow counts as outside.
    fn new(growing: impl Iterator<Item = u16>) -> Self {
        let mut number_of_label = vec![OUTSIDE; 1 << 16];
        number_of_label[0] = 0;
        let mut label_of_number = vec![0; usize::from(OUTSIDE) + 1];
        for label in growing {
            if number_of_label[usize::from(label)] == OUTSIDE {
                number_of_label[usize::from(label)] = label_of_number.len() as u16;
                label_of_number.push(label);
            }
        }
        Self { number_of_label, label_of_number }
    }

    /// For a further seed, 0 marks the outside.
    fn of_seed(&self, label: u16) -> u16 {
        self.number_of_label[usize::from(label)].max(OUTSIDE)
    }
}

impl Engine {
    /// The targets of either kind of growth within `bounds`, which shrinks to where there are any.
    pub(super) fn grown_labels(
        &mut self,
        action: &Action,
        bounds: &mut VoxelBox,
        progress: &Progress,
    ) -> Result<Option<Field>> {
        let present = self.first_label_extents()?;
        let of_all;
        let growth = match action {
            &Action::GrowSeeds { margin_mm, background } => {
                of_all = growth_of_all(&present, margin_mm, background)?;
                &of_all
            }
            Action::GrowLabels(growth) => growth,
            _ => return Ok(None),
        };
        let background = growth.background.unwrap_or(0);
        // Sorted, so that the order of the list cannot settle a tie.
        let mut growing = growth.labels.clone();
        growing.sort_unstable();
        let mut numbering = Numbering::new(growing.iter().copied());
        let grows = |label: u16| growing.binary_search(&label).is_ok();
        let is_seed = |label: u16| label == background || growth.from_voxels && grows(label);
        let painted = present.iter().filter(|extent| is_seed(extent.label));
        let further = self.boxes_of(&growth.seeds)?;
        let boxes = painted.map(|extent| &extent.bounds).chain(&further);
        let seeded = boxes.fold(VoxelBox::EMPTY, |all, bounds| all.union(bounds));
        if seeded.is_empty() {
            return Err(SegmentError::NoSeeds.into());
        }
        let grid = self.scan.grid;
        let margin_mm = growth.margin_mm;
        let margin = grid.slice_spacing_mm().map(|spacing| (margin_mm / spacing).ceil() as usize);
        let reach = seeded.grown(margin, grid.dims());

        let shape = FieldShape::around(reach);
        let stamped = growth.seeds.iter().zip(&further).filter(|(_, bounds)| !bounds.is_empty());
        let stamped = Vec::from_iter(
            stamped.map(|(seeds, bounds)| (&seeds.region, bounds, numbering.of_seed(seeds.label))),
        );
        if !growth.from_voxels {
            growing.iter().for_each(|&label| numbering.number_of_label[usize::from(label)] = 0);
        }
        let mut voxels = SeededVoxels {
            values: self.gather(shape, Channel::Value, progress)?,
            labels: self.gather(shape, Channel::Label, progress)?,
            stamps: self.device.blank_stamps(shape)?,
            number_of_label: numbering.number_of_label,
        };
        for (region, bounds, number) in stamped {
            let mask = self.mask(region, &Progress::default())?;
            self.device.stamp(&mut voxels, &mask, bounds, number)?;
        }
        let plan = GrowthPlan {
            bounds: reach,
            spacing_mm: grid.spacing_mm(),
            max_cells: MAX_CELLS,
            label_of_number: numbering.label_of_number,
            background,
            may_only_erase: !growth.from_voxels && present.iter().any(|extent| grows(extent.label)),
        };
        *bounds = bounds.intersection(&reach);
        grow_seeds(&mut *self.device, voxels, &plan, progress).map(Some)
    }

    fn boxes_of(&mut self, further: &[Seeds]) -> Result<Vec<VoxelBox>> {
        let pairs = self.seed_boxes.iter().zip(further);
        let unchanged = pairs.take_while(|(known, seeds)| known.region == seeds.region).count();
        self.seed_boxes.truncate(unchanged);
        for Seeds { region, .. } in &further[unchanged..] {
            let mask = self.mask(region, &Progress::default())?;
            let bounds = self.bounds_of(&mask)?;
            self.seed_boxes.push(SeedBox { region: region.clone(), bounds });
        }
        Ok(self.seed_boxes.iter().map(|known| known.bounds).collect())
    }
}

/// The growth of every label that has voxels.
fn growth_of_all(
    present: &[LabelExtent],
    margin_mm: f64,
    background: Option<u16>,
) -> Result<Growth> {
    /// One number is for no seed and one for the outside.
    const MOST_LABELS: usize = (1 << 16) - 2;
    if let [only] = present {
        return Err(SegmentError::OneLabel(only.label).into());
    }
    let labels = present.iter().map(|extent| extent.label);
    // If every label is in use, the last counts as outside: it keeps its voxels and gains none.
    let labels = labels.filter(|&label| Some(label) != background).take(MOST_LABELS);
    let mut growth = Growth::new(labels.collect());
    growth.margin_mm = margin_mm;
    growth.background = background;
    Ok(growth)
}
