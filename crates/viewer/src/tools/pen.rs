//! Turns a run of surface points into a stroke's polyline.

use voxcarve_volume::nalgebra::Point3;

/// Thins points out, and lifts where the surface ends or jumps, so that a drag from a near rib to a
/// far one does not tunnel between them. The line only ever grows at its end, which lets the editor
/// apply just the new segments.
pub(super) struct Pen {
    points_mm: Vec<Option<[f64; 3]>>,
    spacing_mm: f64,
    /// `None` while the pen is up.
    down: Option<LastPoints>,
}

#[derive(Clone, Copy)]
struct LastPoints {
    /// The end of the polyline.
    kept: Point3<f64>,
    /// Where the pen is, which may be too near that end to be added yet.
    seen: Point3<f64>,
}

impl Pen {
    /// Points nearer than `spacing_mm` to the last one kept wait for a further one.
    pub fn new(spacing_mm: f64) -> Self {
        Self { points_mm: Vec::new(), spacing_mm, down: None }
    }

    pub fn points_mm(&self) -> &[Option<[f64; 3]>] {
        &self.points_mm
    }

    /// Draws on to a point, or starts anew there if it is over `jump_mm` from the last.
    pub fn move_to(&mut self, point: Point3<f64>, jump_mm: f64) {
        match self.down {
            Some(LastPoints { kept, seen }) if (point - seen).norm() <= jump_mm => {
                if (point - kept).norm() < self.spacing_mm {
                    self.down = Some(LastPoints { kept, seen: point });
                    return;
                }
            }
            _ => {
                self.lift();
                if !self.points_mm.is_empty() {
                    self.points_mm.push(None);
                }
            }
        }
        self.points_mm.push(Some(point.into()));
        self.down = Some(LastPoints { kept: point, seen: point });
    }

    /// Ends the line at the last point seen.
    pub fn lift(&mut self) {
        if let Some(LastPoints { kept, seen }) = self.down.take()
            && kept != seen
        {
            self.points_mm.push(Some(seen.into()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_and_a_miss_both_lift_the_pen_and_no_end_is_lost() {
        let mut pen = Pen::new(2.0);
        for x in [0.0, 1.0, 2.0, 3.0, 20.0] {
            pen.move_to(Point3::new(x, 0.0, 0.0), 1.5);
        }
        pen.lift();
        pen.move_to(Point3::new(21.0, 0.0, 0.0), 1.5);
        let xs: Vec<_> = pen.points_mm().iter().map(|point| point.map(|at| at[0])).collect();
        assert_eq!(xs, [Some(0.0), Some(2.0), Some(3.0), None, Some(20.0), None, Some(21.0)]);
    }
}
