//! The outline and handles of a corner or a wedge.

use egui::{Painter, Pos2, Stroke, Vec2};
use voxcarve_canvas::Canvas;
use voxcarve_raycast::{CropBox, CutOut, CutOutShape};
use voxcarve_volume::nalgebra::{Point3, Vector3};
use voxcarve_volume::{Grid, WorldAxis};

use crate::ui::theme::CUT_OUT;
use crate::view_space::{Pointer, ViewFrame, walls, wedge};

/// How far the handles are from the tip or the edge, whatever the zoom.
const REACH_POINTS: f64 = 52.0;
const STEM_POINTS: f64 = 14.0;
/// A circle around a wedge's edge that looks flatter than this is too thin to drag along.
const FLATTEST_CIRCLE: f64 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CutOutHandle {
    /// At a corner's tip, or on a wedge's edge.
    Move,
    CornerWall {
        axis: usize,
    },
    /// Swings a part of a wedge about its edge.
    Swing {
        part: WedgePart,
        /// Whether it began on the far side of the edge, where it moves the other way.
        is_behind: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WedgePart {
    FirstWall,
    Whole,
    SecondWall,
}

impl WedgePart {
    /// Where it is from the wedge's middle, as a share of the wedge's angle.
    fn offset(self) -> f64 {
        match self {
            Self::FirstWall => -0.5,
            Self::Whole => 0.0,
            Self::SecondWall => 0.5,
        }
    }
}

type Handles = Vec<(CutOutHandle, Point3<f64>)>;

/// A slice has none at the tip, which would be in the way of the crosshair.
pub fn handles(view: &ViewFrame, canvas: &Canvas) -> Handles {
    let Some(cut_out) = &canvas.view.cut_out else { return Vec::new() };
    let mut handles = match cut_out.shape {
        CutOutShape::Corner => corner_handles(view, cut_out, canvas.document.grid()),
        CutOutShape::Wedge { edge, degrees } => wedge_handles(view, cut_out, edge, degrees),
    };
    if view.plane().is_none() {
        handles.push((CutOutHandle::Move, cut_out.point_mm.into()));
    }
    handles
}

fn corner_handles(view: &ViewFrame, corner: &CutOut, grid: &Grid) -> Handles {
    let tip = Point3::from(corner.point_mm);
    let shape = [&corner.walls()[..], &walls::of_scan(grid)].concat();
    let on_wall = |axis: usize| {
        if view.plane().is_some() {
            let [from, to] = walls::on_slice(view, &shape[axis], &shape, grid)?;
            return Some(from.lerp(&to, 0.5));
        }
        let mut along_wall = Vector3::from(corner.towards.map(f64::signum));
        along_wall[axis] = 0.0;
        Some(tip + along_wall.normalize() * REACH_POINTS * view.mm_per_point(tip))
    };
    (0..3).filter_map(|axis| Some((CutOutHandle::CornerWall { axis }, on_wall(axis)?))).collect()
}

fn wedge_handles(view: &ViewFrame, cut_out: &CutOut, edge: WorldAxis, degrees: f64) -> Handles {
    if view.plane().is_some() && !looks_along(view, edge) {
        return Vec::new();
    }
    let point = Point3::from(cut_out.point_mm);
    let middle = wedge::bearing(edge, cut_out.towards.into());
    let handle = |part: WedgePart| {
        let outward = wedge::direction(edge, middle + part.offset() * degrees);
        // The middle one is nearer the edge, or a narrow wedge would have three in one place.
        let share = if part == WedgePart::Whole { 0.6 } else { 1.0 };
        let at = hub(view, point, edge, part)
            + outward * share * REACH_POINTS * view.mm_per_point(point);
        let is_behind = outward.dot(&view.axes()[2]) < -0.2;
        (CutOutHandle::Swing { part, is_behind }, onto_slice(view, at, edge))
    };
    [WedgePart::FirstWall, WedgePart::Whole, WedgePart::SecondWall].map(handle).into()
}

/// Whether a view looks along an edge enough to show the circles around it.
fn looks_along(view: &ViewFrame, edge: WorldAxis) -> bool {
    view.axes()[2][edge as usize].abs() > FLATTEST_CIRCLE
}

/// The point of the edge that a handle swings about. That of the whole wedge is further along,
/// since the wedge mostly opens toward the eye, and its handle would cover the one that moves it.
fn hub(view: &ViewFrame, point: Point3<f64>, edge: WorldAxis, part: WedgePart) -> Point3<f64> {
    let lift = if part == WedgePart::Whole { REACH_POINTS * view.mm_per_point(point) } else { 0.0 };
    onto_slice(view, point + wedge::along(edge) * lift, edge)
}

/// Slides a point along the edge until it is on the slice, if the view is one.
fn onto_slice(view: &ViewFrame, mut point: Point3<f64>, edge: WorldAxis) -> Point3<f64> {
    if let Some(slice) = view.plane() {
        let height_mm = (point - slice.centre_mm).dot(&slice.normal());
        point[edge as usize] -= height_mm / slice.normal()[edge as usize];
    }
    point
}

/// The angle that the pointer has just gone around a hub.
fn degrees_around(hub: Point3<f64>, edge: WorldAxis, movement: Vec2, pointer: &Pointer) -> f64 {
    let view = &pointer.view;
    let Some(centre) = view.project(hub) else { return 0.0 };
    let toward_eye = view.axes()[2];
    let bearing = |pos: Pos2| {
        let seen = view.drag_across(hub, pos - centre);
        let on_circle = seen - toward_eye * seen[edge as usize] / toward_eye[edge as usize];
        wedge::bearing(edge, on_circle)
    };
    let degrees = bearing(pointer.pos) - bearing(pointer.pos - movement);
    (degrees + 180.0).rem_euclid(360.0) - 180.0
}

/// The angle that a movement turns a wheel by, when its near rim is pushed.
fn degrees_sideways(hub: Point3<f64>, edge: WorldAxis, movement: Vec2, view: &ViewFrame) -> f64 {
    let sideways = wedge::along(edge).cross(&view.axes()[2]).normalize();
    let points = view.drag_across(hub, movement).dot(&sideways) / view.mm_per_point(hub);
    (points / REACH_POINTS).to_degrees()
}

impl CutOutHandle {
    pub fn drag(self, movement: Vec2, pointer: &Pointer, canvas: &mut Canvas) {
        let Some(cut_out) = &mut canvas.view.cut_out else { return };
        let view = &pointer.view;
        let point = Point3::from(cut_out.point_mm);
        let whole = CropBox::around(canvas.document.grid());
        let within_scan = |at: Point3<f64>| at.sup(&whole.min_mm.into()).inf(&whole.max_mm.into());
        match (self, &mut cut_out.shape) {
            (Self::Move, _) => {
                cut_out.point_mm = within_scan(point + view.drag_across(point, movement)).into();
            }
            (Self::CornerWall { axis }, _) => {
                let normal = Vector3::ith(axis, 1.0);
                let moved = point + normal * view.drag_wall(point, normal, movement);
                cut_out.point_mm = within_scan(moved).into();
            }
            (Self::Swing { part, is_behind }, CutOutShape::Wedge { edge, degrees }) => {
                let hub = hub(view, point, *edge, part);
                let swing = if looks_along(view, *edge) {
                    degrees_around(hub, *edge, movement, pointer)
                } else if is_behind {
                    -degrees_sideways(hub, *edge, movement, view)
                } else {
                    degrees_sideways(hub, *edge, movement, view)
                };
                // A saved view may put the edge too far away to measure from.
                if swing.is_finite() {
                    let turn = swing_part(part, swing, degrees);
                    let middle = wedge::bearing(*edge, cut_out.towards.into());
                    cut_out.towards = wedge::direction(*edge, middle + turn).into();
                }
            }
            (Self::Swing { .. }, CutOutShape::Corner) => {}
        }
    }
}

/// Opens or closes a wedge as a part of it swings. Returns how far its middle must turn for the
/// other wall to stay where it is.
fn swing_part(part: WedgePart, swing_degrees: f64, degrees: &mut f64) -> f64 {
    if part == WedgePart::Whole {
        return swing_degrees;
    }
    let before = *degrees;
    let wanted = before + swing_degrees * part.offset().signum();
    *degrees = wanted.clamp(*wedge::DEGREES.start(), *wedge::DEGREES.end());
    (*degrees - before) * part.offset()
}

pub fn paint_in_3d(painter: &Painter, view: &ViewFrame, canvas: &Canvas) {
    let Some(cut_out) = &canvas.view.cut_out else { return };
    let grid = canvas.document.grid();
    let own_walls = cut_out.walls();
    let shape = [&own_walls[..], &walls::of_scan(grid)].concat();
    for (index, wall) in own_walls.iter().enumerate() {
        for other in &shape[index + 1..] {
            if let Some(line) = walls::intersection([wall, other], &shape, grid) {
                let stroke = Stroke::new(1.0, CUT_OUT.gamma_multiply(0.6));
                walls::paint_line(painter, view, line, stroke);
            }
        }
    }
    // A stem shows how each handle moves: along it, or around its foot.
    for (handle, at) in handles(view, canvas) {
        let stem = match (handle, cut_out.shape) {
            (CutOutHandle::CornerWall { axis }, _) => {
                let reach = Vector3::ith(axis, STEM_POINTS * view.mm_per_point(at));
                [at - reach, at + reach]
            }
            (CutOutHandle::Swing { part, .. }, CutOutShape::Wedge { edge, .. }) => {
                [hub(view, cut_out.point_mm.into(), edge, part), at]
            }
            _ => continue,
        };
        walls::paint_line(painter, view, stem, Stroke::new(1.5, CUT_OUT));
    }
}

pub fn paint_on_slice(painter: &Painter, view: &ViewFrame, canvas: &Canvas) {
    let Some(cut_out) = &canvas.view.cut_out else { return };
    walls::paint_hidden_on_slice(painter, view, &cut_out.walls(), canvas.document.grid(), CUT_OUT);
}
