//! Sets of pixels on one slice, as runs along its rows.

use std::ops::Range;

use super::groups::Groups;

/// A column and a row.
pub(super) type Pixel = [i32; 2];

/// The pixels of a row from `start` up to `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Run {
    pub row: i32,
    pub start: i32,
    pub end: i32,
}

impl Run {
    pub fn len(&self) -> usize {
        (self.end - self.start) as usize
    }

    fn common(&self, other: &Self) -> Self {
        Self { row: self.row, start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    /// The indices of those of `runs`, which are in order, that overlap this one.
    fn overlapped(&self, runs: &[Self]) -> Range<usize> {
        let first = runs.partition_point(|run| (run.row, run.end) <= (self.row, self.start));
        let overlaps = |run: &&Self| run.row == self.row && run.start < self.end;
        first..first + runs[first..].iter().take_while(overlaps).count()
    }

    /// The pixels of another row that are at most one column from this run.
    fn widened(&self, row: i32) -> Self {
        Self { row, start: self.start - 1, end: self.end + 1 }
    }
}

/// A set of pixels. Its runs are in order, and no two of a row touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Shape(Vec<Run>);

impl Shape {
    pub fn union<'a>(shapes: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut runs: Vec<Run> = shapes.into_iter().flat_map(Self::runs).copied().collect();
        runs.sort_unstable();
        let mut union = Self::default();
        runs.into_iter().for_each(|run| union.push(run));
        union
    }

    /// Adds a run that starts no earlier than the last.
    pub fn push(&mut self, run: Run) {
        match self.0.last_mut() {
            Some(last) if last.row == run.row && last.end >= run.start => {
                last.end = last.end.max(run.end);
            }
            _ => self.0.push(run),
        }
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn area(&self) -> usize {
        self.0.iter().map(Run::len).sum()
    }

    pub fn centroid(&self) -> [f32; 2] {
        let mean = |of: fn(&Run) -> f64| {
            let sum: f64 = self.0.iter().map(|run| run.len() as f64 * of(run)).sum();
            (sum / self.area() as f64) as f32
        };
        [mean(|run| f64::from(run.start + run.end - 1) / 2.0), mean(|run| run.row.into())]
    }

    pub fn shifted(&self, [across, down]: Pixel) -> Self {
        let shift = |run: &Run| Run {
            row: run.row + down,
            start: run.start + across,
            end: run.end + across,
        };
        Self(self.0.iter().map(shift).collect())
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let within =
            |run: Run| other.0[run.overlapped(&other.0)].iter().map(move |other| run.common(other));
        Self(self.0.iter().copied().flat_map(within).collect())
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut left = Vec::new();
        for mut rest in self.0.iter().copied() {
            for cut in &other.0[rest.overlapped(&other.0)] {
                if rest.start < cut.start {
                    left.push(Run { end: cut.start, ..rest });
                }
                rest.start = cut.end;
            }
            if rest.start < rest.end {
                left.push(rest);
            }
        }
        Self(left)
    }

    /// Whether a rectangle of this size fits anywhere in it.
    pub fn holds(&self, [width, height]: [usize; 2]) -> bool {
        if self.0.len() < height || self.area() < width.saturating_mul(height) {
            return false;
        }
        let long_runs = self.0.iter().filter(|run| run.len() >= width);
        let starts = long_runs.map(|run| Run { end: run.end + 1 - width as i32, ..*run });
        // The corners of the rectangles that fit, whose height doubles at each step.
        let mut corners = Self(starts.collect());
        let mut fitted = 1;
        while fitted < height {
            let step = fitted.min(height - fitted);
            corners = corners.intersection(&corners.shifted([0, -(step as i32)]));
            fitted += step;
        }
        !corners.is_empty()
    }

    /// With its rows as columns.
    pub fn transposed(&self) -> Self {
        let by_column = |edge: Self| {
            let pixels_of = |run: Run| (run.start..run.end).map(move |column| [column, run.row]);
            let mut pixels: Vec<Pixel> = edge.0.into_iter().flat_map(pixels_of).collect();
            pixels.sort_unstable();
            pixels
        };
        let lowered = self.shifted([0, 1]);
        let starts = by_column(self.without(&lowered));
        let ends = by_column(lowered.without(self));
        let run = |([row, start], [_, end]): (Pixel, Pixel)| Run { row, start, end };
        Self(starts.into_iter().zip(ends).map(run).collect())
    }

    /// The groups of pixels that touch by a side or a corner.
    pub fn islands(&self) -> Vec<Self> {
        let mut groups = Groups::new(self.0.len());
        for (index, run) in self.0.iter().enumerate() {
            for earlier in run.widened(run.row - 1).overlapped(&self.0[..index]) {
                groups.join(earlier, index);
            }
        }
        let island = |runs: Vec<usize>| Self(runs.into_iter().map(|run| self.0[run]).collect());
        groups.into_members().into_iter().map(island).collect()
    }
}

/// Numbered shapes that do not overlap each other, to be found by place.
pub(super) struct ShapeIndex {
    runs: Vec<Run>,
    /// The number of each run's shape.
    numbers: Vec<usize>,
}

impl ShapeIndex {
    pub fn new<'a>(shapes: impl Iterator<Item = (usize, &'a Shape)>) -> Self {
        let numbered = |(number, shape): (usize, &'a Shape)| {
            shape.runs().iter().map(move |&run| (run, number))
        };
        let mut runs: Vec<_> = shapes.flat_map(numbered).collect();
        runs.sort_unstable();
        let (runs, numbers) = runs.into_iter().unzip();
        Self { runs, numbers }
    }

    /// The number of each shape that overlaps this one, with the area that they share.
    pub fn overlaps(&self, shape: &Shape) -> Vec<(usize, usize)> {
        let mut parts = Vec::new();
        for run in shape.runs() {
            for index in run.overlapped(&self.runs) {
                parts.push((self.numbers[index], run.common(&self.runs[index]).len()));
            }
        }
        parts.sort_unstable();
        let total = |parts: &[(usize, usize)]| (parts[0].0, parts.iter().map(|part| part.1).sum());
        parts.chunk_by(|a, b| a.0 == b.0).map(total).collect()
    }

    /// The numbers of the shapes that overlap this one, or touch it by a side or a corner.
    pub fn touching(&self, shape: &Shape) -> Vec<usize> {
        let mut numbers = Vec::new();
        for run in shape.runs() {
            for row in run.row - 1..=run.row + 1 {
                numbers.extend(&self.numbers[run.widened(row).overlapped(&self.runs)]);
            }
        }
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}
