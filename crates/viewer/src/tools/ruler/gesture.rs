//! Placing a new measurement, and moving an old one.

use anyhow::Result;
use egui::Pos2;
use voxcarve_canvas::{Canvas, MeasuredShape, Measurement};
use voxcarve_volume::nalgebra::Point3;

use crate::tools::tool::ToolContext;
use crate::view_space::Pointer;
use crate::view_space::measurements::Part;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Line,
    Angle,
    Point,
}

impl Kind {
    fn point_count(self) -> usize {
        match self {
            Self::Point => 1,
            Self::Line => 2,
            Self::Angle => 3,
        }
    }
}

/// A measurement that still lacks points. The press that begins it places the first, and each
/// release one more, so that a drag does what two clicks do.
pub(super) struct Draft {
    kind: Kind,
    placed_mm: Vec<Point3<f64>>,
    /// Where a release would put the next point.
    next_mm: Point3<f64>,
    /// A next point this near the last one is a slip of the hand.
    slop_mm: f64,
}

impl Draft {
    /// `None` if the press was off the volume.
    pub fn begin(kind: Kind, pointer: &Pointer, canvas: &mut Canvas) -> Result<Option<Self>> {
        Ok(pointer.hit(canvas)?.map(|first_mm| Self {
            kind,
            placed_mm: if kind == Kind::Point { Vec::new() } else { vec![first_mm] },
            next_mm: first_mm,
            slop_mm: slop_mm(pointer, first_mm),
        }))
    }

    pub fn follow(&mut self, pointer: &Pointer, canvas: &mut Canvas) -> Result<()> {
        if let Some(point_mm) = pointer.hit(canvas)?.or(pointer.view.on_plane(pointer.pos)) {
            self.next_mm = point_mm;
            self.slop_mm = slop_mm(pointer, point_mm);
        }
        Ok(())
    }

    fn has_left_last_point(&self) -> bool {
        self.placed_mm.last().is_none_or(|last| (self.next_mm - last).norm() > self.slop_mm)
    }

    /// Returns the shape if this was its last point.
    pub fn place_point(&mut self) -> Option<MeasuredShape> {
        if self.has_left_last_point() {
            self.placed_mm.push(self.next_mm);
        }
        let is_whole = self.placed_mm.len() == self.kind.point_count();
        MeasuredShape::through(&self.placed_mm).filter(|_| is_whole)
    }

    /// What there is so far, as far as the pointer.
    pub fn shape(&self) -> Option<MeasuredShape> {
        let mut points_mm = self.placed_mm.clone();
        points_mm.extend(self.has_left_last_point().then_some(self.next_mm));
        MeasuredShape::through(&points_mm)
    }
}

fn slop_mm(pointer: &Pointer, at_mm: Point3<f64>) -> f64 {
    f64::from(Pointer::CLICK_SLOP) * pointer.view.mm_per_point(at_mm)
}

/// A drag of one point of a measurement, or of all of them.
pub(super) struct Move {
    /// Every measurement as it was at the press.
    pub before: Vec<Measurement>,
    index: usize,
    part: Part,
    start: Pos2,
    /// A click only selects.
    has_begun: bool,
}

impl Move {
    pub fn begin(index: usize, part: Part, pointer: &Pointer, all: &[Measurement]) -> Self {
        Self { before: all.to_vec(), index, part, start: pointer.pos, has_begun: false }
    }

    pub fn follow(&mut self, pointer: &Pointer, context: &mut ToolContext) -> Result<()> {
        self.has_begun |= pointer.pos.distance(self.start) > Pointer::CLICK_SLOP;
        if !self.has_begun {
            return Ok(());
        }
        let view = &pointer.view;
        let shape = self.before[self.index].shape;
        let shift = view.drag_across(shape.centre_mm(), pointer.pos - self.start);
        let mut points_mm = shape.points_mm();
        match self.part {
            Part::Whole => points_mm.iter_mut().for_each(|point| *point += shift),
            // It keeps its depth, which on a slab may not be the slice's.
            Part::Point(point) if view.plane().is_some() => points_mm[point] += shift,
            Part::Point(point) => match pointer.hit(context.canvas)? {
                Some(on_surface) => points_mm[point] = on_surface,
                None => return Ok(()),
            },
        }
        if let Some(measurement) = context.measurements.get_mut(self.index) {
            measurement.shape = MeasuredShape::through(&points_mm).unwrap_or(shape);
        }
        Ok(())
    }
}
