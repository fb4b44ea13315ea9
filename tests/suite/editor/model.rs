//! The recipe format's meaning, voxel by voxel in `f64`, sharing no code with the editor.

use nalgebra::{Matrix4, Point3, Vector3};
use voxcarve_edit::{Action, Connectivity, Edit, Region, Stroke};
use voxcarve_volume::{Texels, Volume};

pub struct Model<'a> {
    pub scan: &'a Volume,
    pub opened: &'a Volume,
    pub labels: &'a Texels,
}

type Voxel = [usize; 3];
type Island = Vec<Voxel>;

impl Model<'_> {
    fn each<T>(&self, of: impl Fn(usize, Voxel) -> T) -> Vec<T> {
        let voxels = self.scan.grid().bounds().voxels();
        voxels.enumerate().map(|(offset, voxel)| of(offset, voxel)).collect()
    }

    fn at_each_point<T>(&self, of: impl Fn(Point3<f64>) -> T) -> Vec<T> {
        self.each(|_, voxel| of(self.scan.grid().world_mm(voxel.map(|at| at as f64))))
    }

    fn offset(&self, voxel: Voxel, step: [isize; 3]) -> Option<usize> {
        let moved = [0, 1, 2].map(|axis| voxel[axis].wrapping_add_signed(step[axis]));
        let bounds = self.scan.grid().bounds();
        bounds.contains(moved).then(|| bounds.offset_of(moved))
    }

    fn length_mm(&self, step: [isize; 3]) -> f64 {
        (self.scan.grid().axes_mm() * Vector3::from(step.map(|it| it as f64))).norm()
    }

    /// The most steps along each axis to a point within a distance.
    fn steps_within(&self, mm: f64) -> [isize; 3] {
        let voxel_from_world = self.scan.grid().axes_mm().try_inverse().unwrap();
        [0, 1, 2].map(|axis| (mm * voxel_from_world.row(axis).norm()) as isize)
    }

    fn stroke_weights(&self, stroke: &Stroke) -> Vec<f64> {
        let mut segments = Vec::new();
        for line in stroke.points_mm.split(Option::is_none) {
            let points: Vec<Point3<f64>> =
                line.iter().flatten().map(|&point| point.into()).collect();
            // A line of one point is a ball.
            segments.extend(points.first().map(|&point| [point, point]));
            segments.extend(points.windows(2).map(|pair| [pair[0], pair[1]]));
        }
        self.at_each_point(|point| {
            let distances = segments.iter().map(|&segment| distance_to_segment(point, segment));
            let distance = distances.fold(f64::INFINITY, f64::min);
            if stroke.hardness == 1.0 {
                return f64::from(distance <= stroke.radius_mm);
            }
            let past_core = distance / stroke.radius_mm - stroke.hardness;
            let fade = (past_core / (1.0 - stroke.hardness)).clamp(0.0, 1.0);
            1.0 - fade * fade * (3.0 - 2.0 * fade)
        })
    }

    pub fn holds(&self, region: &Region) -> Vec<bool> {
        let not = |mask: Vec<bool>| mask.iter().map(|held| !held).collect::<Vec<_>>();
        let grid = self.scan.grid();
        match region {
            Region::All => self.each(|_, _| true),
            Region::Range { min, max } => self.each(|offset, _| {
                (min.unwrap_or(f64::NEG_INFINITY)..=max.unwrap_or(f64::INFINITY))
                    .contains(&self.scan.value_at(offset))
            }),
            Region::Stroke(stroke) => {
                self.stroke_weights(stroke).iter().map(|&weight| weight >= 0.5).collect()
            }
            Region::Box { min_mm, max_mm } => self.at_each_point(|at| {
                (0..3).all(|axis| (min_mm[axis]..=max_mm[axis]).contains(&at[axis]))
            }),
            Region::HalfSpace { point_mm, normal } => self.at_each_point(|at| {
                (at - Point3::from(*point_mm)).dot(&Vector3::from(*normal)) >= 0.0
            }),
            Region::Lasso { clip_from_world, outline } => self.at_each_point(|at| {
                let clip =
                    Matrix4::from_row_slice(clip_from_world.as_flattened()) * at.to_homogeneous();
                clip.w > 0.0 && encloses(outline, [clip.x / clip.w, clip.y / clip.w])
            }),
            Region::Label(label) => {
                self.each(|offset, _| self.labels.bits(offset) == u32::from(*label))
            }
            Region::Labels(labels) => {
                self.each(|offset, _| labels.contains(&(self.labels.bits(offset) as u16)))
            }
            Region::Not(of) => not(self.holds(of)),
            Region::And(parts) | Region::Or(parts) => {
                let masks: Vec<_> = parts.iter().map(|part| self.holds(part)).collect();
                let needed = if matches!(region, Region::And(_)) { parts.len() } else { 1 };
                self.each(|offset, _| masks.iter().filter(|mask| mask[offset]).count() >= needed)
            }
            Region::Grow { of, mm } if *mm < 0.0 => {
                not(self.holds(&Region::Grow { of: Box::new(!(**of).clone()), mm: -mm }))
            }
            Region::Grow { of, mm } => {
                let mask = self.holds(of);
                let radius = mm * (1.0 + 1e-4);
                let ball: Vec<_> = offsets_within(self.steps_within(radius))
                    .filter(|step| self.length_mm(*step) <= radius)
                    .collect();
                self.each(|_, voxel| {
                    ball.iter()
                        .any(|&step| self.offset(voxel, step).is_some_and(|offset| mask[offset]))
                })
            }
            Region::Largest { of, connectivity } => {
                let islands = self.islands_of(of, *connectivity);
                self.union(islands.iter().rev().max_by_key(|island| island.len()))
            }
            Region::Connected { of, at_mm, connectivity } => {
                let islands = self.islands_of(of, *connectivity);
                let seed = grid.nearest_voxel((*at_mm).into());
                let has_seed = |island: &&Island| seed.is_some_and(|seed| island.contains(&seed));
                self.union(islands.iter().filter(has_seed))
            }
            Region::Islands { of, min_ml, connectivity } => {
                let islands = self.islands_of(of, *connectivity);
                let volume_ml = |island: &Island| island.len() as f64 * grid.voxel_ml();
                self.union(islands.iter().filter(|island| volume_ml(island) >= *min_ml))
            }
            Region::FillHoles { of, per_slice } => {
                let across = per_slice.map(|slices| grid.nearest_axis(slices));
                let steps: Vec<_> = steps(Connectivity::Faces)
                    .filter(|step| across.is_none_or(|axis| step[axis] == 0))
                    .collect();
                let is_at_edge =
                    |&voxel: &Voxel| steps.iter().any(|&step| self.offset(voxel, step).is_none());
                let outside = self.islands(not(self.holds(of)), steps.clone());
                not(self.union(outside.iter().filter(|island| island.iter().any(is_at_edge))))
            }
            other => panic!("the model lacks {other:?}"),
        }
    }

    pub fn islands_of(&self, region: &Region, connectivity: Connectivity) -> Vec<Island> {
        self.islands(self.holds(region), steps(connectivity).collect())
    }

    /// In file order of their first voxel.
    fn islands(&self, mut unvisited: Vec<bool>, steps: Vec<[isize; 3]>) -> Vec<Island> {
        let voxels = self.each(|_, voxel| voxel);
        let mut islands = Vec::new();
        for start in 0..voxels.len() {
            let mut island = Vec::new();
            let mut waiting = vec![start];
            while let Some(offset) = waiting.pop() {
                if std::mem::take(&mut unvisited[offset]) {
                    let voxel = voxels[offset];
                    island.push(voxel);
                    waiting.extend(steps.iter().filter_map(|&step| self.offset(voxel, step)));
                }
            }
            if !island.is_empty() {
                islands.push(island);
            }
        }
        islands
    }

    fn union<'a>(&self, islands: impl IntoIterator<Item = &'a Island>) -> Vec<bool> {
        let mut mask = self.each(|_, _| false);
        for &voxel in islands.into_iter().flatten() {
            mask[self.scan.grid().bounds().offset_of(voxel)] = true;
        }
        mask
    }

    fn weights(&self, region: &Region) -> Vec<f64> {
        let of_part = |part: &Region| match part {
            Region::Stroke(stroke) => self.stroke_weights(stroke),
            _ => self.holds(part).into_iter().map(f64::from).collect(),
        };
        match region {
            Region::And(parts) => {
                let weights: Vec<_> = parts.iter().map(of_part).collect();
                self.each(|offset, _| weights.iter().map(|part| part[offset]).fold(1.0, f64::min))
            }
            _ => of_part(region),
        }
    }

    fn stored(volume: &Volume, offset: usize) -> f64 {
        volume.encoding().decode(volume.texels().bits(offset)).into()
    }

    /// The voxel some steps away, with the edge repeated.
    pub fn nearest_offset(&self, voxel: Voxel, step: [isize; 3]) -> usize {
        let dims = self.scan.grid().dims();
        let near = |axis: usize| voxel[axis].saturating_add_signed(step[axis]).min(dims[axis] - 1);
        self.scan.grid().bounds().offset_of([0, 1, 2].map(near))
    }

    /// The stored value some steps away, if it is finite.
    fn neighbour(&self, voxel: Voxel, step: [isize; 3]) -> Option<f64> {
        Some(Self::stored(self.scan, self.nearest_offset(voxel, step))).filter(|it| it.is_finite())
    }

    /// The steps within a Gaussian's reach, and its height at each.
    pub fn gaussian(&self, sigma_mm: f64) -> Vec<([isize; 3], f64)> {
        let grid = self.scan.grid();
        let is_sheared = [0, 1, 2].map(|axis| grid.axis_cosines().row(axis).abs().sum() > 1.0);
        let reach = [0, 1, 2].map(|axis| match grid.dims()[axis] {
            1 => 0,
            _ if is_sheared[axis] => self.steps_within(4.5 * sigma_mm)[axis],
            _ => (4.0 * sigma_mm / grid.spacing_mm()[axis] + 0.5) as isize,
        });
        let is_within_reach = |step: &[isize; 3]| {
            let sheared = [0, 1, 2].map(|axis| step[axis] * isize::from(is_sheared[axis]));
            self.length_mm(sheared) <= 4.5 * sigma_mm
        };
        let with_height = |step| (step, (-0.5 * (self.length_mm(step) / sigma_mm).powi(2)).exp());
        offsets_within(reach).filter(is_within_reach).map(with_height).collect()
    }

    fn target(&self, action: &Action, offset: usize, voxel: Voxel) -> f64 {
        let scaling = self.scan.scaling();
        let value = self.scan.value_at(offset);
        match *action {
            Action::Lower(limit) if value <= limit => Self::stored(self.scan, offset),
            Action::Raise(limit) if value >= limit => Self::stored(self.scan, offset),
            Action::Set(to) | Action::Lower(to) | Action::Raise(to) => scaling.stored(to),
            Action::Restore => Self::stored(self.opened, offset),
            Action::Median => {
                let mut values: Vec<f64> =
                    offsets_within([1; 3]).filter_map(|step| self.neighbour(voxel, step)).collect();
                values.sort_by(f64::total_cmp);
                values.get(values.len().saturating_sub(1) / 2).copied().unwrap_or(f64::NAN)
            }
            Action::Smooth { sigma_mm } => {
                let mut sum = 0.0;
                let mut total_weight = 0.0;
                for (step, weight) in self.gaussian(sigma_mm) {
                    if let Some(value) = self.neighbour(voxel, step) {
                        sum += weight * value;
                        total_weight += weight;
                    }
                }
                sum / total_weight
            }
            ref other => panic!("the model lacks {other:?}"),
        }
    }

    /// Each voxel's stored value after an edit of the scan, and whether rounding may move it.
    pub fn edited(&self, edit: &Edit) -> Vec<(f32, bool)> {
        let weights = self.weights(&edit.region);
        let encoding = self.scan.encoding();
        self.each(|offset, voxel| {
            let old = Self::stored(self.scan, offset);
            let weight = weights[offset] * edit.strength;
            if weight == 0.0 {
                return (old as f32, false);
            }
            let target = self.target(&edit.action, offset, voxel);
            let replaces = weight == 1.0 && matches!(edit.action, Action::Set(_) | Action::Restore);
            match (old.is_finite(), target.is_finite()) {
                (_, false) if replaces => (target as f32, false),
                (false, _) | (_, false) if !replaces => (old as f32, false),
                _ if weight == 1.0 => {
                    (encoding.nearest(target), matches!(edit.action, Action::Smooth { .. }))
                }
                _ => (encoding.nearest(old + weight * (target - old)), true),
            }
        })
    }
}

fn distance_to_segment(point: Point3<f64>, [start, end]: [Point3<f64>; 2]) -> f64 {
    if start == end {
        return (start - point).norm();
    }
    let along = end - start;
    let share = ((point - start).dot(&along) / along.norm_squared()).clamp(0.0, 1.0);
    (start + along * share - point).norm()
}

/// By the even-odd rule, along a ray to the right.
fn encloses(outline: &[[f64; 2]], [x, y]: [f64; 2]) -> bool {
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    let crossed = edges.filter(|&(&[start_x, start_y], &[end_x, end_y])| {
        let spans_the_ray = (start_y > y) != (end_y > y);
        spans_the_ray && x < start_x + (y - start_y) / (end_y - start_y) * (end_x - start_x)
    });
    crossed.count() % 2 == 1
}

/// From a voxel to each neighbour that it joins.
fn steps(connectivity: Connectivity) -> impl Iterator<Item = [isize; 3]> {
    offsets_within([1; 3]).filter(move |step| {
        connectivity == Connectivity::Corners || step.iter().map(|it| it.abs()).sum::<isize>() == 1
    })
}

fn offsets_within([x, y, z]: [isize; 3]) -> impl Iterator<Item = [isize; 3]> {
    (-z..=z).flat_map(move |dz| (-y..=y).flat_map(move |dy| (-x..=x).map(move |dx| [dx, dy, dz])))
}
