//! Decides which pixels to cast next.
//!
//! Changed pixels get a draft at once, at reduced resolution if that would take too long. Later
//! calls finish the draft and then add samples, a band of rows at a time, so that no call blocks
//! for long on a slow GPU.

use std::time::Duration;

use crate::caster::Cast;
use crate::rect::Rect;

const MAX_REDUCTION: u32 = 8;

/// About how many drafts a smooth sample costs.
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
    /// A guess at the seconds for one pixel of a draft, until one is measured.
    first_guess: f64,
}

impl Pace {
    pub fn new(software: bool) -> Self {
        let (draft_ms, refinement_ms, samples, first_guess) =
            if software { (60, 40, 4, 1e-6) } else { (25, 6, 16, 5e-9) };
        let [draft, refinement] = [draft_ms, refinement_ms].map(Duration::from_millis);
        Self { draft, refinement, samples, first_guess }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Schedule {
    undrafted: Rect,
    unrefined: Rect,
    /// The part of `unrefined` that the current sample has still to cover.
    unsampled: Rect,
    sample: u32,
    seconds_per_pixel: Option<f64>,
}

impl Schedule {
    /// Forgets work on the picture before.
    pub fn restart(&mut self) {
        *self = Self { seconds_per_pixel: self.seconds_per_pixel, ..Self::default() };
    }

    /// Notes that `drafted` has just had a draft at this reduction, and that `stale` needs new samples.
    pub fn redrafted(&mut self, drafted: Rect, reduction: u32, stale: Rect) {
        if reduction > 1 {
            self.undrafted = self.undrafted.union(drafted);
        } else if drafted.union(self.undrafted) == drafted {
            self.undrafted = Rect::default();
        }
        self.unrefined = self.unrefined.union(stale);
        (self.unsampled, self.sample) = (self.unrefined, 0);
    }

    /// The least reduction at which a draft of these pixels keeps up with a drag.
    pub fn reduction(&self, pixels: Rect, pace: Pace) -> u32 {
        let seconds = pixels.area() as f64 * self.seconds_per_pixel.unwrap_or(pace.first_guess);
        ((seconds / pace.draft.as_secs_f64()).sqrt().ceil() as u32).clamp(1, MAX_REDUCTION)
    }

    pub fn measured(&mut self, rays: u64, took: Duration) {
        let now = took.as_secs_f64() / rays.max(1) as f64;
        self.seconds_per_pixel =
            Some(self.seconds_per_pixel.map_or(now, |before| (before + now) / 2.0));
    }

    pub fn is_drafted(&self) -> bool {
        self.undrafted.is_empty()
    }

    pub fn is_finished(&self) -> bool {
        self.is_drafted() && self.unrefined.is_empty()
    }

    /// Takes the next piece of work, of about the given length.
    pub fn next(&mut self, length: Duration, pace: Pace) -> Option<(Cast, Rect)> {
        let pixels = length.as_secs_f64() / self.seconds_per_pixel.unwrap_or(pace.first_guess);
        let band = |rest: &mut Rect, pixels: f64| {
            let rows = (pixels / f64::from(rest.size()[0])).clamp(1.0, 1e6) as u32;
            rest.take_rows(rows.next_multiple_of(8))
        };
        if !self.is_drafted() {
            return Some((Cast::Draft { reduction: 1 }, band(&mut self.undrafted, pixels)));
        }
        if self.unrefined.is_empty() {
            return None;
        }
        let cast = Cast::Sample { index: self.sample, count: pace.samples };
        let rows = band(&mut self.unsampled, pixels / SAMPLE_COST);
        if self.unsampled.is_empty() {
            self.sample += 1;
            if self.sample == pace.samples {
                self.unrefined = Rect::default();
            }
            self.unsampled = self.unrefined;
        }
        Some((cast, rows))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_draft_is_reduced_and_then_every_pixel_gets_every_cast_once() {
        let (pace, whole) = (Pace::new(true), Rect::whole([900, 701]));
        let mut schedule = Schedule::default();
        schedule.measured(whole.area(), Duration::from_millis(500));
        assert_eq!(schedule.reduction(whole, pace), 3);
        assert_eq!(schedule.reduction(Rect::whole([60, 60]), pace), 1);

        schedule.redrafted(whole, 3, whole);
        let work: Vec<_> = std::iter::from_fn(|| schedule.next(pace.refinement, pace)).collect();
        let casts = work.chunk_by(|a, b| a.0 == b.0);
        let areas: Vec<u64> =
            casts.map(|bands| bands.iter().map(|band| band.1.area()).sum()).collect();
        assert_eq!(areas, [whole.area(); 5]);
        assert!(schedule.is_finished() && work.len() > 50);
    }
}
