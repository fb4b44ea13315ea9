//! Tells from a sample of its voxels what kind of scan a volume is, and where its values lie.

use voxcarve_volume::{Encoding, Grid, Histogram, Volume};

use crate::{CropBox, Preset, Projection, StandardView, Window};

/// The sample takes at most this many voxels along each axis.
const SAMPLE_EDGE: usize = 56;

const HEAD_EDGE_MM: f64 = 190.0;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// Hounsfield units.
    Ct,
    /// The same, with bone so dense that contrast can be told from it, as in a head.
    DenseCt,
    /// Tissue of many brightnesses, as in an MR image of a head.
    Head,
    /// The same, with all but the brain masked out.
    Brain,
    /// A few bright structures in a great deal of background.
    Sparse,
    /// Values on both sides of the background.
    Signed,
    /// Whole numbers that are constant over regions.
    Atlas,
    /// Red, green and blue.
    Colour,
}

/// What a scan's values look like, from which its first picture is chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct ScanProfile {
    grid: Grid,
    kind: Kind,
    range: [f64; 2],
    background: f64,
    /// The value that nearly all of the foreground lies below.
    bright: f64,
    foreground_median: f64,
}

/// Finite values in rising order.
#[derive(Clone, Copy)]
struct Sorted<'values>(&'values [f64]);

impl Sorted<'_> {
    fn quantile(self, fraction: f64) -> Option<f64> {
        self.0.get((fraction * self.0.len().saturating_sub(1) as f64) as usize).copied()
    }

    /// The values above `low`, up to and including `high`.
    fn within(self, low: f64, high: f64) -> Self {
        let [first, end] = [low, high].map(|limit| self.0.partition_point(|&value| value <= limit));
        Self(&self.0[first..end.max(first)])
    }

    fn fraction_of(self, whole: Self) -> f64 {
        self.0.len() as f64 / whole.0.len().max(1) as f64
    }

    /// The most frequent value other than the greatest, if at least a tenth of the values are it.
    fn commonest(self) -> Option<f64> {
        let runs = self.0.chunk_by(|a, b| a == b).rev().skip(1);
        runs.max_by_key(|run| run.len())
            .filter(|run| run.len() * 10 >= self.0.len())
            .map(|run| run[0])
    }

    /// The brighter of Otsu's two classes, with outliers kept from deciding the split.
    fn foreground(self, background: f64) -> Self {
        let above = self.within(background, f64::INFINITY);
        let range = [background, above.quantile(0.995).unwrap_or(background)];
        let mut histogram = Histogram { range, counts: vec![0; 128] };
        for value in self.0 {
            let bin = (value - range[0]) / (range[1] - range[0]) * 128.0;
            histogram.counts[(bin as usize).min(127)] += 1;
        }
        above.within(histogram.otsu(), f64::INFINITY)
    }
}

impl ScanProfile {
    /// Samples a volume, and decides what kind of scan it is.
    pub fn of(volume: &Volume) -> Self {
        let range = volume.value_range().unwrap_or([0.0, 1.0]);
        let Sample { values, flatness } = Sample::of(volume, range[0]);
        let all = Sorted(&values);

        // A CT has a peak of air near -1000, which may lie above a padding value.
        let air = all.within(-1100.0, -850.0);
        let is_ct = air.fraction_of(all) > 0.01
            && air.fraction_of(all.within(f64::NEG_INFINITY, -850.0)) > 0.02
            && air.fraction_of(all) > 2.0 * all.within(-850.0, -600.0).fraction_of(all)
            && range[1] > -200.0;
        let background =
            if is_ct { air.quantile(0.5) } else { all.commonest() }.unwrap_or(range[0]);
        let foreground = all.foreground(background);
        let mut profile = Self {
            grid: *volume.grid(),
            kind: Kind::Ct,
            range,
            background,
            bright: foreground.quantile(0.99).unwrap_or(range[1]),
            foreground_median: foreground.quantile(0.5).unwrap_or(range[1]),
        };
        if profile.bright <= background {
            // A constant volume shows as a solid block, unless it is all zero.
            let width = if background == 0.0 { 1.0 } else { background.abs() };
            profile.background = if background > 0.0 { 0.0 } else { background };
            profile.bright = profile.background + width;
        }
        if !is_ct {
            profile.kind = profile.classify(volume.encoding(), all, foreground, flatness);
        } else if all.within(150.0, f64::INFINITY).quantile(0.5) > Some(500.0) {
            profile.kind = Kind::DenseCt;
        }
        if profile.kind == Kind::Atlas {
            profile.bright = range[1];
        }
        profile
    }

    fn classify(&self, encoding: Encoding, all: Sorted, foreground: Sorted, flatness: f64) -> Kind {
        let above = all.within(self.background, f64::INFINITY);
        let below = all.within(f64::NEG_INFINITY, self.background.next_down());
        let distinct = above.0.chunk_by(|a, b| a == b).count();
        let whole_numbers = above.0.iter().all(|value| value.fract() == 0.0);
        let dim = above.within(self.background, self.value_at(0.25));
        if encoding == Encoding::Rgba8 {
            Kind::Colour
        } else if whole_numbers && self.background == 0.0 && distinct > 3 && flatness > 0.6 {
            Kind::Atlas
        } else if below.fraction_of(above) > 0.2 && self.range[0] < self.value_at(-0.25) {
            Kind::Signed
        } else if foreground.fraction_of(all) < 0.04 && distinct > 3 {
            Kind::Sparse
        } else if above.fraction_of(all) < 0.7 && dim.fraction_of(above) < 0.15 {
            Kind::Brain
        } else {
            Kind::Head
        }
    }

    /// Whether the values are Hounsfield units.
    pub fn is_ct(&self) -> bool {
        matches!(self.kind, Kind::Ct | Kind::DenseCt)
    }

    /// The value of empty space.
    pub fn background(&self) -> f64 {
        self.background
    }

    /// The least and the greatest finite value.
    pub fn range(&self) -> [f64; 2] {
        self.range
    }

    /// A window that suits the scan's slices.
    pub fn window(&self) -> Window {
        match self.kind {
            Kind::Ct | Kind::DenseCt => Window::new(50.0, 500.0),
            Kind::Signed => Window::between(self.value_at(-1.0), self.bright),
            Kind::Colour => Window::between(0.0, self.range[1].max(1.0)),
            _ => Window::between(self.background, self.bright),
        }
    }

    /// The built-in preset that suits the scan.
    pub fn preset(&self) -> Preset {
        let name = match self.kind {
            Kind::Ct => "ct-anatomy",
            Kind::DenseCt => "ct-vessels",
            Kind::Head => "mr-head",
            Kind::Brain => "mr-brain",
            Kind::Sparse => "mr-angiography",
            Kind::Signed => "signed",
            Kind::Atlas => "atlas",
            Kind::Colour => "solid",
        };
        Preset::named(name).expect("these presets are built in")
    }

    /// The front, unless the scan is a slab that would be edge on from there.
    pub fn first_view(&self) -> StandardView {
        let CropBox { min_mm, max_mm } = CropBox::around(&self.grid);
        let [x, y, z] = [0, 1, 2].map(|axis| max_mm[axis] - min_mm[axis]);
        if 4.0 * x < y.min(z) {
            StandardView::Left
        } else if 4.0 * z < x.min(y) {
            StandardView::Inferior
        } else {
            StandardView::Anterior
        }
    }

    pub(crate) fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The value at a fraction of the way from the background to the bright end.
    pub(crate) fn value_at(&self, fraction: f64) -> f64 {
        self.background + fraction * (self.bright - self.background)
    }

    /// How many times as long as a typical head scan this one is, comparing cubes of their volumes.
    pub(crate) fn size_relative_to_head(&self) -> f64 {
        (self.grid.voxel_ml() * 1000.0 * self.grid.voxel_count() as f64).cbrt() / HEAD_EDGE_MM
    }

    pub(crate) fn iso_level(&self) -> f64 {
        match self.kind {
            Kind::Ct => 180.0,
            Kind::DenseCt => 300.0,
            Kind::Atlas => 0.5,
            Kind::Brain => self.value_at(0.5),
            _ => self.value_at(0.25),
        }
    }

    /// Windows that suit the scan's projections.
    pub fn projection(&self) -> Projection {
        let from_background = |high| Window::between(self.background, high);
        let typical = self.foreground_median.max(self.value_at(0.1));
        let mip = match self.kind {
            Kind::Ct | Kind::DenseCt => Window::between(-500.0, self.range[1].clamp(400.0, 1800.0)),
            Kind::Sparse => from_background(self.bright),
            _ => from_background(self.value_at(1.4).min(self.range[1].max(self.bright))),
        };
        let minip = Window::between(self.range[0].max(self.value_at(-1.0)), typical);
        let average = from_background(match self.kind {
            Kind::Ct | Kind::DenseCt => typical + 100.0,
            Kind::Sparse => self.value_at(0.1),
            _ => typical,
        });
        Projection::new(mip, minip, average)
    }
}

/// The voxels of a volume on a coarse lattice.
struct Sample {
    /// The finite values, in rising order.
    values: Vec<f64>,
    /// Of the voxels above the scan's least value, the fraction that equal their neighbour along x.
    flatness: f64,
}

impl Sample {
    fn of(volume: &Volume, least: f64) -> Self {
        let bounds = volume.grid().bounds();
        let along =
            |axis: usize| (0..bounds.end[axis]).step_by(bounds.end[axis].div_ceil(SAMPLE_EDGE));
        let mut values = Vec::new();
        let mut above = 0;
        let mut flat = 0;
        for z in along(2) {
            for y in along(1) {
                for x in along(0) {
                    let value = volume.shown_value_at(bounds.offset_of([x, y, z]));
                    if value.is_finite() {
                        values.push(value);
                    }
                    if value > least {
                        above += 1;
                        flat += u32::from(volume.shown_value([x + 1, y, z]) == Some(value));
                    }
                }
            }
        }
        values.sort_unstable_by(f64::total_cmp);
        Self { values, flatness: f64::from(flat) / f64::from(above.max(1)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ViewSettings;

    fn profile(value: impl Fn([usize; 3]) -> f64 + Sync) -> ScanProfile {
        let grid = Grid::with_spacing([20; 3], [1.0; 3]).unwrap();
        ScanProfile::of(&Volume::from_fn(grid, Encoding::F32, value))
    }

    #[test]
    fn ct_is_known_by_its_air_and_not_by_its_padding() {
        let ct = profile(|[x, ..]| [-3024.0, -1000.0, 40.0, 900.0][x / 5]);
        assert!(ct.is_ct());
        assert_eq!(ct.background(), -1000.0);
        assert!(!profile(|[x, y, _]| (x * 20 + y) as f64 * 10.0 - 2000.0).is_ct());
    }

    #[test]
    fn a_single_slice_opens_face_on() {
        let slice = Volume::from_fn(
            Grid::with_spacing([20, 20, 1], [1.0; 3]).unwrap(),
            Encoding::U8,
            |_| 1.0,
        );
        assert_eq!(ScanProfile::of(&slice).first_view(), StandardView::Inferior);
        assert_eq!(profile(|_| 1.0).first_view(), StandardView::Anterior);
    }

    #[test]
    fn scans_with_nothing_to_see_still_get_valid_settings() {
        for constant in [0.0, 7.0, -7.0, f64::NAN, f32::MAX.into()] {
            ViewSettings::automatic(&profile(|_| constant)).validate().unwrap();
        }
    }
}
