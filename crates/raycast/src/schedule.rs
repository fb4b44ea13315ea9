//! Decides which pixels to cast next.
//!
//! Changed pixels get a draft at once, at reduced resolution if that would take too long. Later
//! calls finish the draft and then add samples, a band of rows at a time, so that no call blocks
//! for long on a slow GPU.

use std::time::Duration;

use crate::Scene;
use crate::caster::Cast;
use crate::rect::Rect;

const MAX_REDUCTION: u32 = 8;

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

    /// The least reduction at which a draft of these pixels keeps up with a drag.
    pub fn reduction(&self, pixels: Rect, pace: Pace) -> u32 {
        let seconds =
            pixels.area() as f64 * self.seconds_per_pixel.unwrap_or(pace.guessed_seconds_per_pixel);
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
        let pixels = duration.as_secs_f64()
            / self.seconds_per_pixel.unwrap_or(pace.guessed_seconds_per_pixel);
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
