//! The voxels of a volume on a coarse lattice.

use std::array::from_fn;

use voxcarve_volume::Volume;

use super::sorted::Sorted;

/// The lattice has at most this many points along each axis.
const LATTICE_EDGE: usize = 56;

pub(super) struct Sample<'volume> {
    pub volume: &'volume Volume,
    /// The number of points along each axis.
    pub dims: [usize; 3],
    /// Voxels from one point to the next.
    pub steps: [usize; 3],
    /// The value at each point, x fastest.
    values: Vec<f64>,
    /// The finite ones.
    pub sorted: Sorted,
}

impl<'volume> Sample<'volume> {
    pub fn of(volume: &'volume Volume) -> Self {
        let bounds = volume.grid().bounds();
        let steps = bounds.end.map(|edge| edge.div_ceil(LATTICE_EDGE));
        let dims = from_fn(|axis| bounds.end[axis].div_ceil(steps[axis]));
        let mut sample =
            Self { volume, dims, steps, values: Vec::new(), sorted: Sorted::default() };
        let value = |point| volume.shown_value_at(bounds.offset_of(sample.voxel(point)));
        sample.values = sample.points().map(value).collect();
        sample.sorted = Sorted::new(sample.values.iter().copied());
        sample
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub fn points(&self) -> impl Iterator<Item = [usize; 3]> + use<> {
        let [nx, ny, nz] = self.dims;
        (0..nx * ny * nz).map(move |index| [index % nx, index / nx % ny, index / (nx * ny)])
    }

    pub fn voxel(&self, point: [usize; 3]) -> [usize; 3] {
        from_fn(|axis| point[axis] * self.steps[axis])
    }

    pub fn value(&self, [x, y, z]: [usize; 3]) -> f64 {
        self.values[x + self.dims[0] * (y + self.dims[1] * z)]
    }

    /// The first point of each line along an axis.
    pub fn line_starts(&self, axis: usize) -> impl Iterator<Item = [usize; 3]> + use<> {
        self.points().filter(move |point| point[axis] == 0)
    }

    /// The values on the line through a point.
    pub fn line(&self, point: [usize; 3], axis: usize) -> Vec<f64> {
        (0..self.dims[axis]).map(|at| self.value(moved(point, axis, at))).collect()
    }

    /// What lies `depth` points inside the outline of the values that count, seen from all sides.
    pub fn outer_values(&self, depth: usize, counts: impl Fn(f64) -> bool) -> Sorted {
        let mut outer = Vec::new();
        // Along a short axis, the ends of a line are in the middle of the subject.
        let longest_mm = (0..3).map(|axis| self.length_mm(axis)).fold(0.0, f64::max);
        for axis in (0..3).filter(|&axis| 3.0 * self.length_mm(axis) > longest_mm) {
            for start in self.line_starts(axis) {
                let line = self.line(start, axis);
                let inside = || line.iter().filter(|&&value| value.is_finite() && counts(value));
                outer.extend(inside().nth(depth));
                outer.extend(inside().nth_back(depth));
            }
        }
        Sorted::new(outer)
    }

    fn length_mm(&self, axis: usize) -> f64 {
        let grid = self.volume.grid();
        grid.spacing_mm()[axis] * grid.dims()[axis] as f64
    }

    /// How much of their own box the values that count fill. Padding does not change it, and a few
    /// stray points do not stretch the box.
    pub fn box_fill(&self, counts: impl Fn(f64) -> bool) -> f64 {
        let points: Vec<_> = self.points().filter(|&point| counts(self.value(point))).collect();
        let edge = |axis: usize| {
            let places = Sorted::new(points.iter().map(|point| point[axis] as f64));
            let [first, last] = [0.005, 0.995].map(|end| places.quantile(end).unwrap_or(0.0));
            last - first + 1.0
        };
        points.len() as f64 / (0..3).map(edge).product::<f64>()
    }

    /// Of the values that count, the fraction that equal the next voxel. It is taken along the
    /// middling axis, so neither repeated slices nor a single slice decide it.
    pub fn flatness(&self, counts: impl Fn(f64) -> bool) -> f64 {
        let points: Vec<_> = self.points().filter(|&point| counts(self.value(point))).collect();
        let mut flat: [usize; 3] = from_fn(|axis| {
            let is_flat = |&&point: &&[usize; 3]| {
                let voxel = self.voxel(point);
                self.volume.shown_value(moved(voxel, axis, voxel[axis] + 1))
                    == Some(self.value(point))
            };
            points.iter().filter(is_flat).count()
        });
        flat.sort_unstable();
        flat[1] as f64 / points.len().max(1) as f64
    }
}

/// A position with one coordinate replaced.
pub(super) fn moved(mut position: [usize; 3], axis: usize, to: usize) -> [usize; 3] {
    position[axis] = to;
    position
}
