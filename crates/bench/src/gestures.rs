//! What a user does, through the same canvas as the window, to the finished frame.

use std::f64::consts::TAU;

use anyhow::{Result, ensure};
use voxcarve_canvas::lengths::finest_mm;
use voxcarve_canvas::{Canvas, OverlayWithProfile, ViewId};
use voxcarve_edit::{Action, Edit, Editor, Options, Region, Stroke};
use voxcarve_gl::{Gl, finish};
use voxcarve_raycast::Mode;
use voxcarve_volume::Volume;

use super::operations::ensure_same;
use super::report::{Report, Samples, repeats};
use super::scene::{self, AIR, BONE, BRUSH_RADIUS_VOXELS, threshold};

pub struct Gestures<'a> {
    canvas: Canvas,
    scan: &'a Volume,
    size: [u32; 2],
    reference: &'a mut Editor,
    _journal_folder: tempfile::TempDir,
}

impl<'a> Gestures<'a> {
    pub fn new(
        gl: &Gl,
        scan: &'a Volume,
        options: Options,
        size: [u32; 2],
        reference: &'a mut Editor,
    ) -> Result<Self> {
        let mut canvas = scene::canvas(gl, scan, options)?;
        canvas.set_size(ViewId::Volume, Some(size));
        let journal_folder = tempfile::tempdir()?;
        canvas.document.start_journal(journal_folder.path())?;
        let mut gestures = Self { canvas, scan, size, reference, _journal_folder: journal_folder };
        gestures.frame()?;
        Ok(gestures)
    }

    pub fn editor(&mut self) -> Result<&mut Editor> {
        Ok(self.canvas.document.raw_editor()?)
    }

    fn frame(&mut self) -> Result<u64> {
        scene::frame(&mut self.canvas)
    }

    pub fn orbit(&mut self, report: &mut Report) -> Result<()> {
        self.orbit_in_each_look("", report)?;

        self.stroke(40, |step| (0.08, step * TAU / 41.0), &mut Samples::default())?;
        report.add("frame_orbit_carved", self.one_turn()?);
        self.undo()?;
        let point_mm = self.canvas.document.grid().centre_mm().into();
        let half = Region::HalfSpace { point_mm, normal: [0.35, 0.6, 0.72] };
        self.canvas.document.apply(&Edit::new("Plane cut", half, Action::Set(AIR)))?;
        self.frame()?;
        report.add("frame_orbit_halved", self.one_turn()?);
        self.undo()?;

        self.with_each_overlay(|gestures, suffix| gestures.orbit_in_each_look(suffix, report))
    }

    /// Times an orbit in each rendering mode. The last is the default, and stays set afterwards.
    fn orbit_in_each_look(&mut self, suffix: &str, report: &mut Report) -> Result<()> {
        for (name, mode, is_lit) in [
            ("frame_orbit_mip", Mode::Mip, false),
            ("frame_orbit_lit", Mode::Composite, true),
            ("frame_orbit", Mode::Composite, false),
        ] {
            self.canvas.view.mode = mode;
            scene::set_lighting(&mut self.canvas.view, is_lit);
            self.frame()?;
            report.add(format!("{name}{suffix}"), self.one_turn()?);
        }
        Ok(())
    }

    /// Measures with a statistical map, and then with a second scan, and passes on the suffix
    /// of their rows.
    fn with_each_overlay(
        &mut self,
        mut measure: impl FnMut(&mut Self, &str) -> Result<()>,
    ) -> Result<()> {
        for make in [scene::statistical_map, scene::second_scan] {
            let before = self.canvas.read(ViewId::Volume)?;
            let overlay = make(self.scan)?;
            let name = overlay.name.clone();
            let id = self.canvas.add_overlay(OverlayWithProfile::new(overlay))?;
            self.frame()?;
            ensure!(self.canvas.read(ViewId::Volume)? != before, "the overlay {name} did not show");
            measure(self, &format!("_{name}"))?;
            self.canvas.remove_overlay(id);
            self.frame()?;
        }
        Ok(())
    }

    /// Times the frames of a turn around the scan, and puts the camera back.
    fn one_turn(&mut self) -> Result<Samples> {
        let camera = self.canvas.view.camera;
        let mut frames = Samples::default();
        for _ in repeats(120) {
            self.canvas.view.camera.orbit(3.0, 0.0);
            let pixels = frames.time(|| self.frame())?;
            ensure!(
                pixels >= u64::from(self.size[0] * self.size[1]),
                "an orbit did not redraw every pixel"
            );
        }
        self.canvas.view.camera = camera;
        self.frame()?;
        Ok(frames)
    }

    pub fn brush(&mut self, report: &mut Report) -> Result<()> {
        let mut undos = Samples::default();
        report.add("brush_to_frame", self.strokes(&mut undos)?);
        report.add("undo_stroke_to_frame", undos);
        self.with_each_overlay(|gestures, suffix| {
            let moves = gestures.strokes(&mut Samples::default())?;
            report.add(format!("brush_to_frame{suffix}"), moves);
            Ok(())
        })?;
        self.brush_without_frames(report)
    }

    /// Carves some rings and undoes each. Returns the times of the brush's moves.
    fn strokes(&mut self, undos: &mut Samples) -> Result<Samples> {
        let mut moves = Samples::default();
        for stroke in repeats(10) {
            let before = self.canvas.read(ViewId::Volume)?;
            let edit = self.stroke(
                40,
                |step| (0.08 + 0.006 * stroke as f64, step * TAU / 41.0),
                &mut moves,
            )?;
            ensure!(self.canvas.read(ViewId::Volume)? != before, "a stroke did not show");
            self.check(&edit)?;
            for _ in 0..3 {
                undos.time(|| self.undo())?;
                self.canvas.document.redo()?;
                self.frame()?;
            }
            undos.time(|| self.undo())?;
            ensure!(
                self.canvas.read(ViewId::Volume)? == before,
                "undo did not restore the picture"
            );
        }
        Ok(moves)
    }

    /// A stroke through the middle of the scan, until each move is in the texture.
    fn brush_without_frames(&mut self, report: &mut Report) -> Result<()> {
        let grid = *self.canvas.document.grid();
        let centre = grid.centre_mm();
        let radius_mm = BRUSH_RADIUS_VOXELS * finest_mm(&grid);
        let mut stroke = Stroke { points_mm: Vec::new(), radius_mm, hardness: 0.5 };
        let circle_mm = (3.0 * radius_mm).min((centre - grid.world_mm([0.0; 3])).norm() / 4.0);
        let mut moves = Samples::default();
        let mut edit = carve(&stroke);
        for step in 0..60 {
            let (sin, cos) = (f64::from(step) * TAU / 80.0).sin_cos();
            stroke.points_mm.push(Some([
                centre.x + circle_mm * cos,
                centre.y,
                centre.z + circle_mm * sin,
            ]));
            edit = carve(&stroke);
            moves.time(|| {
                self.canvas.document.update(&edit)?;
                finish(self.canvas.gl());
                Ok(())
            })?;
        }
        report.add("brush_to_texture", moves);
        self.canvas.document.commit()?;
        self.check(&edit)?;
        self.undo()
    }

    /// Carves along a path of radii and angles about the 3D view's middle, timing each move that
    /// changes voxels.
    fn stroke(
        &mut self,
        points: usize,
        polar: impl Fn(f64) -> (f64, f64),
        moves: &mut Samples,
    ) -> Result<Edit> {
        let [width, height] = self.canvas.size(ViewId::Volume).unwrap_or(self.size).map(f64::from);
        let radius_mm = BRUSH_RADIUS_VOXELS * finest_mm(self.canvas.document.grid());
        let mut stroke = Stroke { points_mm: Vec::new(), radius_mm, hardness: 0.5 };
        // On a larger scan the same motion in voxels takes fewer pixels.
        let scale = height * (512.0 / self.canvas.document.grid().dims()[2] as f64).min(1.0);
        let surface = self.canvas.surface()?;
        let mut changed = 0;
        for step in 0..points {
            let (radius, angle) = polar(step as f64);
            let pixel = [
                width / 2.0 + scale * radius * angle.cos(),
                height / 2.0 + scale * radius * angle.sin(),
            ];
            let start = std::time::Instant::now();
            stroke.points_mm.push(surface.pick(pixel)?.map(|hit| hit.position_mm.into()));
            changed = changed.max(self.canvas.document.update(&carve(&stroke))?);
            if self.frame()? > 0 {
                moves.push(start.elapsed().as_secs_f64() * 1e3);
            }
        }
        ensure!(changed > 0, "the brush found no skin to carve; the benchmark needs a CT scan");
        self.canvas.document.commit()?;
        Ok(carve(&stroke))
    }

    pub fn threshold(&mut self, report: &mut Report) -> Result<()> {
        let edit = threshold(BONE, AIR);
        let mut thresholds = Samples::default();
        let mut copies = Samples::default();
        for _ in repeats(3) {
            self.canvas.document.apply(&edit)?;
            self.frame()?;
            // The window does this at the start of the following frame.
            copies.time(|| {
                self.canvas.document.catch_up_journal();
                Ok(())
            })?;
            self.check(&edit)?;
            ensure!(self.canvas.document.flush_journal(), "the journal could not be written");
            self.undo()?;
        }
        for _ in repeats(40) {
            thresholds.time(|| {
                self.canvas.document.apply(&edit)?;
                self.frame()
            })?;
            self.undo()?;
        }
        report.add("threshold_to_frame", thresholds);
        report.add("threshold_journal_copy", copies);
        Ok(())
    }

    /// This leaves labels and the quad layout behind, so it runs last.
    pub fn drags(&mut self, report: &mut Report) -> Result<()> {
        scene::show_quad(&mut self.canvas, self.size);
        scene::set_lighting(&mut self.canvas.view, true);
        self.canvas.document.apply(&Edit::new(
            "Bone",
            Region::at_least(2.0 * BONE),
            Action::Paint(1),
        ))?;
        self.frame()?;

        let mut moves = Samples::default();
        let is_cuda = self.editor()?.path().is_cuda();
        let points = if is_cuda { 2000 } else { 100 };
        let edit =
            self.stroke(points, |step| (0.02 + step * 1e-4, step.sqrt() * 1.2), &mut moves)?;
        report.add("quad_brush_drag", moves);
        self.check(&edit)?;
        self.undo()?;

        let mut moves = Samples::default();
        let mut edit = threshold(BONE, AIR);
        for step in repeats(200) {
            edit = threshold(-600.0 + 10.0 * step.abs_diff(100) as f64, AIR);
            moves.time(|| {
                self.canvas.document.update(&edit)?;
                self.frame()
            })?;
        }
        report.add("quad_threshold_drag", moves);
        self.canvas.document.commit()?;
        self.check(&edit)?;
        self.undo()
    }

    fn undo(&mut self) -> Result<()> {
        self.canvas.document.undo()?;
        self.frame().map(drop)
    }

    /// Compares the last step's voxels with those of the edit made at once on the CPU.
    fn check(&mut self, edit: &Edit) -> Result<()> {
        let editor = self.canvas.document.raw_editor()?;
        let changed = editor.history()[..editor.steps_done()].last().map_or(0, |step| step.changed);
        ensure_same(editor, changed, edit, self.reference)
    }
}

fn carve(stroke: &Stroke) -> Edit {
    Edit::new("Carve", Region::Stroke(stroke.clone()), Action::Lower(AIR))
}
