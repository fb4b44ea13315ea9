//! Decides which pixels to cast next.
//!
//! Changed pixels get a draft at once, at reduced resolution if that would take too long. Later
//! calls finish the draft and then add samples, a band of rows at a time, so that no call blocks
//! for long on a slow GPU.
//!
//! A driver resets a GPU that spends too long in one dispatch: 640 ms on Linux's i915, and 2 s on
//! Windows. GPUs differ a thousandfold, so none gets a large dispatch before it has been timed. The
//! first bands would mislead, as the top of a picture is often empty, so a coarse draft of the whole
//! picture is timed instead.

use std::time::Duration;

use crate::draw_call::Cast;
use crate::rect::Rect;
use crate::{Result, Scene};

const MAX_REDUCTION: u32 = 8;

/// The most rays in the first draft that is timed.
const MAX_PROBE_RAYS: f64 = 65_536.0;

/// A blocking draw works in pieces of about this length. The rows in the middle of a picture cost
/// several times the mean, and must still end before a driver's watchdog.
pub(crate) const BLOCKING_PIECE: Duration = Duration::from_millis(80);

/// A smooth sample takes about this many times as long as a draft.
const SAMPLE_COST: f64 = 5.0;

/// How much to do at once on one kind of GL.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// The longest that a draft should take while things change.
    draft: Duration,
    /// How long one call works on a resting view.
    pub refinement: Duration,
    /// Samples in a finished picture.
    samples: u32,
    /// The cost of a draft, until it has been measured.
    guessed_seconds_per_pixel: f64,
}

impl Pace {
    const GPU: Self = Self {
        draft: Duration::from_millis(25),
        refinement: Duration::from_millis(6),
        samples: 16,
        guessed_seconds_per_pixel: 5e-9,
    };

    const SOFTWARE: Self = Self {
        draft: Duration::from_millis(60),
        refinement: Duration::from_millis(40),
        samples: 4,
        guessed_seconds_per_pixel: 1e-6,
    };

    pub fn of(scene: &Scene) -> Self {
        if scene.is_software { Self::SOFTWARE } else { Self::GPU }
    }
}

/// One piece of work: some rows of pixels, and how to cast them.
#[derive(Debug)]
pub(crate) struct Band {
    pub cast: Cast,
    pub pixels: Rect,
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    /// The pixels that have only a draft of reduced resolution.
    undrafted: Rect,
    /// The pixels that lack some of their smooth samples.
    unrefined: Rect,
    /// The part of `unrefined` that the current sample has still to cover.
    unsampled: Rect,
    /// The index of the current sample.
    sample: u32,
    /// The measured cost of a draft.
    seconds_per_pixel: Option<f64>,
    /// How many times the bands of this picture have been halved for taking too long.
    halvings: i32,
}

impl Schedule {
    /// Drops the work that was left on the previous picture, and keeps the measured cost.
    pub fn restart(&mut self) {
        *self = Self { seconds_per_pixel: self.seconds_per_pixel, ..Self::default() };
    }

    /// Notes that `drafted` has just had a draft at this reduction, and that `stale` needs new samples.
    pub fn record_draft(&mut self, drafted: Rect, reduction: u32, stale: Rect) {
        if reduction > 1 {
            self.undrafted = self.undrafted.union(drafted);
        } else if drafted.union(self.undrafted) == drafted {
            self.undrafted = Rect::default();
        }
        self.unrefined = self.unrefined.union(stale);
        self.unsampled = self.unrefined;
        self.sample = 0;
    }

    /// Leaves the draft of these pixels to the bands.
    pub fn defer_draft(&mut self, pixels: Rect, stale: Rect) {
        self.record_draft(pixels, MAX_REDUCTION, stale);
    }

    fn seconds_per_pixel(&self, pace: Pace) -> f64 {
        self.seconds_per_pixel.unwrap_or(pace.guessed_seconds_per_pixel)
    }

    /// Whether a draft of these pixels is short enough for one dispatch.
    pub fn fits_one_piece(&self, pixels: Rect, pace: Pace) -> bool {
        pixels.area() as f64 * self.seconds_per_pixel(pace) <= BLOCKING_PIECE.as_secs_f64()
    }

    pub fn is_measured(&self) -> bool {
        self.seconds_per_pixel.is_some()
    }

    /// The next picture has nothing in common with the last, so its cost is unknown.
    pub fn forget_cost(&mut self) {
        self.seconds_per_pixel = None;
    }

    /// Finds the cost of a picture. `time` casts a draft at a reduction, and says how long it took.
    ///
    /// A few rays cannot keep a large GPU busy, so they overstate the cost. More are then timed, as
    /// many as that cost shows to be safe.
    pub fn measure(
        &mut self,
        pixels: Rect,
        pace: Pace,
        mut time: impl FnMut(u32) -> Result<Duration>,
    ) -> Result<()> {
        let coarsest = (pixels.area() as f64 / MAX_PROBE_RAYS).sqrt().ceil() as u32;
        let mut reduction = coarsest.max(MAX_REDUCTION);
        loop {
            let took = time(reduction)?;
            self.forget_cost();
            self.record_time(pixels.area().div_ceil(u64::from(reduction.pow(2))), took);
            let finer = self.reduction(pixels, pace);
            if finer == 1 || finer == MAX_REDUCTION || 2 * finer > reduction {
                return Ok(());
            }
            reduction = finer;
        }
    }

    /// Notes how long a band of a blocking draw took, and shortens the next ones if need be.
    pub fn record_band(&mut self, took: Duration) {
        if took > 2 * BLOCKING_PIECE {
            self.halvings += 1;
        }
    }

    /// The least reduction at which a draft of these pixels keeps up with a drag.
    pub fn reduction(&self, pixels: Rect, pace: Pace) -> u32 {
        let seconds = pixels.area() as f64 * self.seconds_per_pixel(pace);
        ((seconds / pace.draft.as_secs_f64()).sqrt().ceil() as u32).clamp(1, MAX_REDUCTION)
    }

    pub fn record_time(&mut self, rays: u64, took: Duration) {
        let latest = took.as_secs_f64() / rays.max(1) as f64;
        self.seconds_per_pixel =
            Some(self.seconds_per_pixel.map_or(latest, |before| (before + latest) / 2.0));
    }

    pub fn is_drafted(&self) -> bool {
        self.undrafted.is_empty()
    }

    pub fn is_finished(&self) -> bool {
        self.is_drafted() && self.unrefined.is_empty()
    }

    /// Takes the next piece of work, which should last about `duration`.
    pub fn next(&mut self, duration: Duration, pace: Pace) -> Option<Band> {
        let seconds = duration.as_secs_f64() / 2.0_f64.powi(self.halvings);
        let pixels = seconds / self.seconds_per_pixel(pace);
        let take_band = |rest: &mut Rect, pixels: f64| {
            let rows = (pixels / f64::from(rest.size()[0])).clamp(1.0, 1e6) as u32;
            rest.take_rows(rows.next_multiple_of(8))
        };
        if !self.is_drafted() {
            let rows = take_band(&mut self.undrafted, pixels);
            return Some(Band { cast: Cast::Draft { reduction: 1 }, pixels: rows });
        }
        if self.unrefined.is_empty() {
            return None;
        }
        let cast = Cast::Sample { index: self.sample, count: pace.samples };
        let rows = take_band(&mut self.unsampled, pixels / SAMPLE_COST);
        if self.unsampled.is_empty() {
            self.sample += 1;
            if self.sample == pace.samples {
                self.unrefined = Rect::default();
            }
            self.unsampled = self.unrefined;
        }
        Some(Band { cast, pixels: rows })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A GPU on which only the middle half of a picture's rows costs anything.
    struct ModelGpu {
        latency_seconds: f64,
        seconds_per_ray: f64,
    }

    impl ModelGpu {
        fn time(&self, cast: Cast, pixels: Rect, whole: Rect) -> Duration {
            let middle = whole.end[1] / 4..whole.end[1] * 3 / 4;
            let rows = (pixels.min[1]..pixels.end[1]).filter(|row| middle.contains(row)).count();
            let cost = match cast {
                Cast::Draft { reduction } => 1.0 / f64::from(reduction.pow(2)),
                Cast::Sample { .. } => 2.0 * SAMPLE_COST,
            };
            let rays = rows as f64 * f64::from(pixels.size()[0]);
            Duration::from_secs_f64(self.latency_seconds + rays * cost * self.seconds_per_ray)
        }

        /// The schedule once it has measured this GPU, and the times of the drafts that this took.
        fn measured(&self, whole: Rect) -> (Schedule, Vec<Duration>) {
            let mut schedule = Schedule::default();
            let mut times = Vec::new();
            let time = |reduction| {
                let took = self.time(Cast::Draft { reduction }, whole, whole);
                times.push(took);
                Ok(took)
            };
            schedule.measure(whole, Pace::GPU, time).unwrap();
            (schedule, times)
        }
    }

    #[test]
    fn no_dispatch_on_a_weak_gpu_reaches_a_watchdog() {
        let gpu = ModelGpu { latency_seconds: 1e-3, seconds_per_ray: 4e-7 };
        for whole in [[1024, 768], [2048, 2048], [7680, 4320]].map(Rect::whole) {
            let (mut schedule, mut times) = gpu.measured(whole);
            assert!(!schedule.fits_one_piece(whole, Pace::GPU));
            schedule.defer_draft(whole, whole);
            let mut pixels = 0;
            while let Some(band) = schedule.next(BLOCKING_PIECE, Pace::GPU) {
                let took = gpu.time(band.cast, band.pixels, whole);
                schedule.record_band(took);
                times.push(took);
                pixels += band.pixels.area();
            }
            assert_eq!(pixels, 17 * whole.area());
            assert!(times.iter().all(|&took| took < Duration::from_millis(640)), "{whole:?}");
        }
    }

    #[test]
    fn a_fast_gpu_drafts_at_full_resolution_in_one_dispatch() {
        let gpu = ModelGpu { latency_seconds: 2e-3, seconds_per_ray: 2e-9 };
        let whole = Rect::whole([1920, 1080]);
        let (schedule, times) = gpu.measured(whole);
        assert_eq!(schedule.reduction(whole, Pace::GPU), 1);
        assert!(schedule.fits_one_piece(whole, Pace::GPU));
        assert_eq!(times.len(), 2);
    }

    #[test]
    fn a_slow_draft_is_reduced_and_then_every_pixel_gets_every_cast_once() {
        let pace = Pace::SOFTWARE;
        let whole = Rect::whole([900, 701]);
        let mut schedule = Schedule::default();
        schedule.record_time(whole.area(), Duration::from_millis(500));
        assert_eq!(schedule.reduction(whole, pace), 3);
        assert_eq!(schedule.reduction(Rect::whole([60, 60]), pace), 1);

        schedule.record_draft(whole, 3, whole);
        let work: Vec<_> = std::iter::from_fn(|| schedule.next(pace.refinement, pace)).collect();
        let casts = work.chunk_by(|a, b| a.cast == b.cast);
        let areas: Vec<u64> =
            casts.map(|bands| bands.iter().map(|band| band.pixels.area()).sum()).collect();
        assert_eq!(areas, [whole.area(); 5]);
        assert!(schedule.is_finished() && work.len() > 50);
    }
}
