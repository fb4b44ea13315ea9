use std::array::from_fn;

use voxcarve_gl::Pass;

/// The pixels from `min` up to but not including `end`. Every empty one equals the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rect {
    pub min: [u32; 2],
    pub end: [u32; 2],
}

impl Rect {
    fn new(min: [u32; 2], end: [u32; 2]) -> Self {
        if min[0] < end[0] && min[1] < end[1] { Self { min, end } } else { Self::default() }
    }

    pub fn whole(size: [u32; 2]) -> Self {
        Self::new([0; 2], size)
    }

    /// The pixels of a picture that are within `margin` of the points' bounding box.
    pub fn around(points: &[[f64; 2]], margin: f64, size: [u32; 2]) -> Self {
        let along = |axis: usize| points.iter().map(move |point| point[axis]);
        Self::new(
            from_fn(|axis| (along(axis).fold(f64::INFINITY, f64::min) - margin) as u32),
            from_fn(|axis| {
                ((along(axis).fold(0.0 - margin, f64::max) + margin).ceil() as u32).min(size[axis])
            }),
        )
    }

    pub fn size(self) -> [u32; 2] {
        from_fn(|axis| self.end[axis] - self.min[axis])
    }

    pub fn area(self) -> u64 {
        self.size().map(u64::from).iter().product()
    }

    pub fn is_empty(self) -> bool {
        self.area() == 0
    }

    pub fn union(self, other: Self) -> Self {
        if self.is_empty() {
            return other;
        }
        if other.is_empty() {
            return self;
        }
        Self::new(
            from_fn(|axis| self.min[axis].min(other.min[axis])),
            from_fn(|axis| self.end[axis].max(other.end[axis])),
        )
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(
            from_fn(|axis| self.min[axis].max(other.min[axis])),
            from_fn(|axis| self.end[axis].min(other.end[axis])),
        )
    }

    /// What is left without a part: above, below, left and right of it. Some may be empty.
    pub fn without(self, part: Self) -> [Self; 4] {
        let Self { min, end } = self;
        let part = self.intersection(part);
        if part.is_empty() {
            return [self, part, part, part];
        }
        [
            Self::new(min, [end[0], part.min[1]]),
            Self::new([min[0], part.end[1]], end),
            Self::new([min[0], part.min[1]], [part.min[0], part.end[1]]),
            Self::new([part.end[0], part.min[1]], [end[0], part.end[1]]),
        ]
    }

    /// Takes up to `rows` rows off the top.
    pub fn take_rows(&mut self, rows: u32) -> Self {
        let Self { min, end } = *self;
        let cut = min[1].saturating_add(rows).min(end[1]);
        *self = Self::new([min[0], cut], end);
        Self::new(min, [end[0], cut])
    }

    /// The pixels of a reduced draft that are needed to fill this rectangle at full size.
    pub fn reduced(self, reduction: u32, size: [u32; 2]) -> Self {
        Self::new(
            self.min.map(|at| (at / reduction).saturating_sub(1)),
            from_fn(|axis| {
                (self.end[axis].div_ceil(reduction) + 1).min(size[axis].div_ceil(reduction))
            }),
        )
    }

    /// Runs a pass whose `main` is in `pixels.glsl` over these pixels.
    pub fn dispatch(self, pass: &Pass) {
        pass.dispatch(self.bind(pass));
    }

    /// Gives such a pass these pixels, and returns the work groups that cover them.
    pub fn bind(self, pass: &Pass) -> [u32; 3] {
        let [across, down] = self.size().map(|edge| edge.div_ceil(8));
        pass.set("first_pixel", self.min.map(|at| at as i32))
            .set("end_pixel", self.end.map(|at| at as i32));
        [across, down, 1]
    }
}
