//! Tells from a sample of its voxels what kind of scan a volume is, and where its values lie.

mod background;
mod ct;
mod cuts;
mod lattice;
mod outline;
mod overlay;
mod sample;
mod skin;
mod sorted;

use voxcarve_volume::{Encoding, Grid, Volume};

use self::background::Background;
use self::ct::{Ct, CtKind};
pub(crate) use self::lattice::Emptiness;
pub(crate) use self::outline::Outline;
pub use self::overlay::OverlayProfile;
use self::sample::Sample;
use self::sorted::Sorted;
use crate::{CropBox, Preset, Projection, SliceStyle, StandardView, TransferFunction, Window};

const HEAD_EDGE_MM: f64 = 190.0;

/// Where `mr-skin`, `mr-head` and `mr-brain` become opaque, from 0 at the background to 1 at the
/// bright end.
const DIM_SKIN_LEVEL: f64 = 0.07;
const SKIN_LEVEL: f64 = 0.2;
const BRAIN_LEVEL: f64 = 0.54;

/// On the same scale, how gradually opacity sets in above noise.
const FADE_WIDTH: f64 = 0.08;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// Hounsfield units.
    Ct(CtKind),
    /// Tissue of many brightnesses, as in an MR image of a head.
    Head,
    /// The same, with some of its skin far dimmer than the rest.
    DimHead,
    /// A head with all but the brain masked out.
    Brain,
    /// Thin bright structures in a great deal of background.
    Sparse,
    /// Values on both sides of the background.
    Signed,
    /// Whole numbers that are constant over regions.
    Atlas,
    /// One value besides the background.
    Mask,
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
    /// Values up to this are noise, padding or air, where those differ from the background.
    empty_up_to: Option<f64>,
    /// The value that nearly all of the foreground lies below.
    bright: f64,
    foreground_median: f64,
    /// Whether empty space is exactly one value.
    has_constant_background: bool,
    outline: Option<Outline>,
}

impl ScanProfile {
    /// Samples a volume, and decides what kind of scan it is.
    pub fn of(volume: &Volume) -> Self {
        let mut profile = Self::of_sample(&Sample::of(volume));
        profile.outline = profile.find_outline(volume);
        let Self { kind, background, empty_up_to, bright, .. } = profile;
        log::info!(
            "the scan looks like {kind:?}, from {background} to {bright}, \
             and empty up to {empty_up_to:?}"
        );
        profile
    }

    /// The whole profile except for its outline.
    fn of_sample(sample: &Sample) -> Self {
        let range = sample.volume.value_range().unwrap_or([0.0, 1.0]);
        match Ct::recognise(sample) {
            Some(ct) => Self::of_ct(sample, range, &ct),
            None => Self::of_other(sample, range),
        }
    }

    fn new(sample: &Sample, range: [f64; 2], background: f64, foreground: &Sorted) -> Self {
        let mut profile = Self {
            grid: *sample.volume.grid(),
            kind: Kind::Head,
            range,
            background,
            empty_up_to: None,
            bright: foreground.quantile(0.99).unwrap_or(range[1]),
            foreground_median: foreground.median().unwrap_or(range[1]),
            has_constant_background: false,
            outline: None,
        };
        if profile.bright <= background {
            // A constant volume shows as a solid block, unless it is all zero.
            let width = if background == 0.0 { 1.0 } else { background.abs() };
            profile.background = if background > 0.0 { 0.0 } else { background };
            profile.bright = profile.background + width;
        }
        profile
    }

    fn of_ct(sample: &Sample, range: [f64; 2], ct: &Ct) -> Self {
        let foreground = sample.sorted.foreground(ct.air);
        let profile = Self::new(sample, range, ct.air, &foreground);
        Self { kind: Kind::Ct(ct.kind), empty_up_to: Some(ct.air), ..profile }
    }

    fn of_other(sample: &Sample, range: [f64; 2]) -> Self {
        let background = Background::of(sample, range[0]);
        let mut profile = Self::new(sample, range, background.value, &background.foreground);
        profile.has_constant_background = background.is_constant;
        if sample.volume.encoding() == Encoding::Rgba8 {
            profile.kind = Kind::Colour;
        } else if is_atlas(sample) {
            profile.kind = Kind::Atlas;
            profile.background = 0.0;
            profile.bright = range[1];
        } else if profile.is_signed(&background.all) {
            profile.fit_to_signed(&background);
        } else {
            profile.empty_up_to = background.noise_ceiling;
            profile.kind = profile.kind_by_shape(sample, &background);
        }
        profile
    }

    fn is_signed(&self, all: &Sorted) -> bool {
        let below = all.fraction_below(self.background);
        let above = all.fraction_above(self.background);
        let far_below = all.fraction_below(self.value_at(-0.25));
        let far_above = all.fraction_above(self.value_at(0.25));
        // Noise around a body also goes below 0, but a body is larger than a map's peaks.
        let is_body = far_above > 0.15 * (below + above) && far_below < 0.05 * far_above;
        let is_all_below = below > 0.0 && self.range[1] <= self.background;
        is_all_below || below > 0.2 * above && self.range[0] < self.value_at(-0.25) && !is_body
    }

    fn fit_to_signed(&mut self, background: &Background) {
        self.kind = Kind::Signed;
        let below = background.all.filtered(|value| value < self.background);
        let depth = self.background - below.quantile(0.01).unwrap_or(self.background);
        // Where the low values are the stronger by far, they set the scale.
        if self.range[1] <= self.background || self.background + depth > self.value_at(2.0) {
            self.bright = self.background + depth;
        }
        if background.padding.is_some() {
            let fade = self.value_at(FADE_WIDTH) - self.background;
            self.empty_up_to = below.quantile(0.0).map(|least| least - fade);
        }
    }

    fn kind_by_shape(&self, sample: &Sample, background: &Background) -> Kind {
        let Background { all, foreground, .. } = background;
        let distinct = all.above(self.background).runs().count();
        let threshold = foreground.quantile(0.0).unwrap_or(self.bright);
        let above_noise = |level| self.value_at(level).max(self.empty_up_to.unwrap_or(f64::MIN));
        let lost_outline =
            |dim, shown| skin::lost_outline(sample, above_noise(dim), above_noise(shown));
        if distinct == 1 {
            Kind::Mask
        } else if distinct > 3
            && foreground.count() * 25 < all.count()
            && sample.box_fill(|value| value >= threshold) < 0.1
            && !self.is_solid(sample)
        {
            Kind::Sparse
        } else if lost_outline(DIM_SKIN_LEVEL, SKIN_LEVEL) > 0.002 {
            Kind::DimHead
        } else if background.is_constant
            && self.is_evenly_bright(all)
            && lost_outline(SKIN_LEVEL, BRAIN_LEVEL) < 0.002
            && skin::layered_fraction(sample, self.background, self.value_at(SKIN_LEVEL)) < 0.4
        {
            Kind::Brain
        } else {
            Kind::Head
        }
    }

    /// Whether what `mr-head` would show is a body, though its brightest parts may be thin.
    fn is_solid(&self, sample: &Sample) -> bool {
        let level = self.value_at(SKIN_LEVEL).max(self.empty_up_to.unwrap_or(f64::MIN));
        sample.box_fill(|value| value > level) > 0.25
    }

    /// Whether there is much background, and `mr-brain` would show most of the rest.
    fn is_evenly_bright(&self, all: &Sorted) -> bool {
        let above = all.above(self.background);
        all.fraction_above(self.background) < 0.7
            && above.fraction_below(self.value_at(0.25)) < 0.15
            && above.fraction_below(self.value_at(BRAIN_LEVEL)) < 0.4
    }

    /// Whether the values are Hounsfield units.
    pub fn is_ct(&self) -> bool {
        matches!(self.kind, Kind::Ct(_))
    }

    /// Whether the values are the numbers of regions.
    pub fn is_atlas(&self) -> bool {
        self.kind == Kind::Atlas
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
            Kind::Ct(CtKind::Lung) => Window::new(-600.0, 1500.0),
            Kind::Ct(_) => Window::new(50.0, 500.0),
            Kind::Signed => Window::between(self.value_at(-1.0), self.bright),
            Kind::Colour => Window::between(0.0, self.range[1].max(1.0)),
            _ => Window::between(self.background, self.bright),
        }
    }

    /// The look that suits the scan's slices.
    pub fn slice_style(&self) -> SliceStyle {
        let mut style = SliceStyle::new(self.window());
        style.colours_by_number = self.is_atlas();
        style
    }

    /// The built-in preset that suits the scan.
    pub fn preset(&self) -> Preset {
        let name = match self.kind {
            Kind::Ct(CtKind::Body) => "ct-anatomy",
            Kind::Ct(CtKind::DenseBone) => "ct-vessels",
            Kind::Ct(CtKind::SoftTissue) => "ct-skin",
            Kind::Ct(CtKind::Lung) => "ct-lung",
            Kind::Ct(CtKind::Masked) => "ct-masked",
            Kind::Head => "mr-head",
            Kind::DimHead => "mr-skin",
            Kind::Brain => "mr-brain",
            Kind::Sparse => "mr-angiography",
            Kind::Signed => "signed",
            Kind::Atlas => "atlas",
            Kind::Mask | Kind::Colour => "solid",
        };
        Preset::named(name).expect("these presets are built in")
    }

    /// The front, unless the scan is a slab that would be edge on from there.
    pub fn first_view(&self) -> StandardView {
        let CropBox { min_mm, max_mm, .. } = CropBox::around(&self.grid);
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

    /// Makes the scan's noise, padding and air transparent.
    pub(crate) fn clear_background(&self, transfer: &mut TransferFunction) {
        if let Some(limit) = self.empty_up_to {
            transfer.clear_up_to(limit, self.value_at(FADE_WIDTH) - self.background);
        }
    }

    /// How many times as long as a typical head scan this one is, comparing cubes of their volumes.
    pub(crate) fn size_relative_to_head(&self) -> f64 {
        (self.grid.voxel_ml() * 1000.0 * self.grid.voxel_count() as f64).cbrt() / HEAD_EDGE_MM
    }

    pub(crate) fn iso_level(&self) -> f64 {
        let above_noise = self.empty_up_to.unwrap_or(f64::MIN);
        match self.kind {
            Kind::Ct(CtKind::DenseBone) => 300.0,
            Kind::Ct(CtKind::SoftTissue | CtKind::Lung) => -400.0,
            Kind::Ct(_) => 180.0,
            Kind::Atlas => 0.5,
            Kind::Brain => self.value_at(0.5),
            Kind::DimHead => self.value_at(DIM_SKIN_LEVEL).max(above_noise),
            _ => self.value_at(0.25).max(above_noise),
        }
    }

    /// Windows that suit the scan's projections.
    pub fn projection(&self) -> Projection {
        let from_background = |high| Window::between(self.background, high);
        let typical = self.foreground_median.max(self.value_at(0.1));
        let mip = match self.kind {
            Kind::Ct(_) => Window::between(-500.0, self.range[1].clamp(400.0, 1800.0)),
            Kind::Sparse => from_background(self.bright),
            _ => from_background(self.value_at(1.4).min(self.range[1].max(self.bright))),
        };
        let minip = Window::between(self.range[0].max(self.value_at(-1.0)), typical);
        let average = from_background(match self.kind {
            Kind::Ct(_) => typical + 100.0,
            Kind::Sparse => self.value_at(0.1),
            _ => typical,
        });
        Projection::new(mip, minip, average)
    }
}

/// Whether the values are label numbers: at least two besides 0, and constant over regions.
fn is_atlas(sample: &Sample) -> bool {
    let all = &sample.sorted;
    // A file's scaling may leave the numbers a little off whole.
    let labels = all.above(0.5);
    let numbers: Vec<f64> = labels.runs().map(|run| run.value).collect();
    let are_apart = numbers.windows(2).all(|pair| pair[1] - pair[0] > 0.5);
    let zeros = all.filtered(|value| value <= 0.5);
    let has_one_zero = zeros.runs().all(|run| run.value < 0.25) && zeros.runs().count() <= 2;
    // A value that fills most of a scan with no zero is its background.
    let commonest = labels.longest_run().filter(|run| run.count * 2 > all.count());
    let has_background = labels.count() < sample.count();
    let is_label = |value: f64| value > 0.5 && commonest.is_none_or(|run| value != run.value);
    numbers.len() >= 2
        && are_apart
        && has_one_zero
        && (has_background || commonest.is_none())
        && sample.flatness(is_label) > if numbers.len() <= 8 { 0.3 } else { 0.6 }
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
