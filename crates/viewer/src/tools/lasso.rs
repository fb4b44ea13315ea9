//! An outline drawn in a view, and the voxels behind it.

use std::f32::consts::TAU;
use std::rc::Rc;
use voxcarve_canvas::Canvas;

use anyhow::Result;
use egui::{Pos2, Rect, Vec2, vec2};
use voxcarve_edit::Region;
use voxcarve_raycast::FrozenDepth;
use voxcarve_volume::Grid;
use voxcarve_volume::nalgebra::{Matrix4, Vector3};

use crate::view_space::{Pointer, ViewFrame};

const ELLIPSE_POINTS: usize = 96;
/// The surface within an outline is looked at on a lattice of this many points a side.
const DEPTH_SAMPLES: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OutlineKind {
    Freehand,
    Rectangle,
    Ellipse,
}

pub(super) struct Lasso {
    /// The view as it was when the outline was begun.
    pub view: ViewFrame,
    pub visible: Vec<Region>,
    /// In 3D, the surface before anything was cut.
    surface: Option<Rc<FrozenDepth>>,
    path: Vec<Pos2>,
}

impl Lasso {
    pub fn begin(pointer: &Pointer, canvas: &mut Canvas) -> Result<Self> {
        let surface = pointer.view.plane().is_none().then(|| canvas.surface()).transpose()?;
        let visible = pointer.visible_part(canvas);
        Ok(Self { view: pointer.view.clone(), visible, surface, path: vec![pointer.pos] })
    }

    pub fn extend(&mut self, pos: Pos2) {
        if self.path.last() != Some(&pos) {
            self.path.push(pos);
        }
    }

    pub fn outline(&self, kind: OutlineKind) -> Vec<Pos2> {
        let frame = Rect::from_two_pos(self.path[0], self.path[self.path.len() - 1]);
        match kind {
            OutlineKind::Freehand => self.path.clone(),
            OutlineKind::Rectangle => {
                vec![frame.left_top(), frame.right_top(), frame.right_bottom(), frame.left_bottom()]
            }
            OutlineKind::Ellipse => (0..ELLIPSE_POINTS)
                .map(|index| Vec2::angled(TAU * index as f32 / ELLIPSE_POINTS as f32))
                .map(|direction| frame.center() + direction * frame.size() / 2.0)
                .collect(),
        }
    }

    /// The voxels within the outline. It is `None` for a click or a line, since cutting outside
    /// that would remove everything.
    pub fn region(&self, kind: OutlineKind) -> Option<Region> {
        self.region_under(kind, self.view.clip_from_world())
    }

    /// The same for the voxels of one slice, each of which counts where the slice shows it.
    pub fn region_on_slice(&self, kind: OutlineKind, grid: &Grid) -> Option<Region> {
        self.region_under(kind, self.view.clip_from_cut_voxel(grid))
    }

    fn region_under(&self, kind: OutlineKind, clip_from_world: Matrix4<f64>) -> Option<Region> {
        let outline = self.outline(kind);
        let swept = |side: &[Pos2]| {
            let [from, to] = [side[0] - outline[0], side[1] - outline[0]];
            (from.x * to.y - from.y * to.x).abs() / 2.0
        };
        (outline.windows(2).map(swept).sum::<f32>() > 9.0).then(|| Region::Lasso {
            clip_from_world: clip_from_world.transpose().into(),
            outline: outline.iter().map(|&pos| self.view.clip(pos)).collect(),
        })
    }

    /// The half spaces that limit a cut to a depth. On a slice, half of the depth lies to each
    /// side. In 3D it starts at the nearest surface within the outline. It is `None` if the outline
    /// holds no surface to measure from.
    pub fn within_depth(&self, kind: OutlineKind, depth_mm: f64) -> Result<Option<Vec<Region>>> {
        let toward_eye = self.view.axes()[2];
        let beyond = |normal: Vector3<f64>, distance_mm: f64| Region::HalfSpace {
            point_mm: (normal * distance_mm).into(),
            normal: normal.into(),
        };
        if let Some(plane) = self.view.plane() {
            let side =
                |normal| beyond(normal, plane.centre_mm.coords.dot(&normal) - depth_mm / 2.0);
            return Ok(Some(vec![side(toward_eye), side(-toward_eye)]));
        }
        let Some(surface) = &self.surface else { return Ok(None) };
        let outline = self.outline(kind);
        let frame = Rect::from_points(&outline).intersect(self.view.rect);
        let lattice = (0..DEPTH_SAMPLES * DEPTH_SAMPLES).map(|index| {
            let cell = vec2((index % DEPTH_SAMPLES) as f32, (index / DEPTH_SAMPLES) as f32);
            frame.min + (cell + Vec2::splat(0.5)) * frame.size() / DEPTH_SAMPLES as f32
        });
        let mut nearest_mm = None;
        for pos in lattice.filter(|&pos| encloses(&outline, pos)) {
            if let Some(hit) = surface.pick(self.view.pixel(pos))? {
                let height_mm = hit.position_mm.coords.dot(&toward_eye);
                nearest_mm = Some(height_mm.max(nearest_mm.unwrap_or(f64::MIN)));
            }
        }
        Ok(nearest_mm.map(|nearest_mm| vec![beyond(toward_eye, nearest_mm - depth_mm)]))
    }
}

/// The even-odd rule.
fn encloses(outline: &[Pos2], pos: Pos2) -> bool {
    let sides = outline.iter().zip(outline.iter().cycle().skip(1));
    let level = sides.filter(|(from, to)| (from.y > pos.y) != (to.y > pos.y));
    let crossings = level.map(|(from, to)| egui::remap(pos.y, from.y..=to.y, from.x..=to.x));
    crossings.filter(|&x| x > pos.x).count() % 2 == 1
}
