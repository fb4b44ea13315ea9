//! Growing from seeds, filling between slices and measuring labels, to the finished frame of the quad
//! layout.

use anyhow::{Context, Result, ensure};
use voxcarve_canvas::Canvas;
use voxcarve_canvas::lengths::finest_mm;
use voxcarve_document::OpenedLabels;
use voxcarve_edit::{
    Action, Backend, Edit, Editor, Growth, LabelStats, Layer, Options, Region, Seeds, Stroke,
};
use voxcarve_gl::Gl;
use voxcarve_volume::{Grid, Volume};

use super::label_files::{BACKGROUND, LIVER, LabelFiles, labels_of, mean_dice};
use super::report::{Report, Samples, repeats};
use super::scene;

const MARGIN_MM: f64 = 20.0;
const STROKE_POINTS: usize = 30;
const STROKE_RADIUS_VOXELS: f64 = 2.0;

pub fn measure(
    gl: &Gl,
    scan: &Volume,
    options: Options,
    size: [u32; 2],
    files: LabelFiles,
    report: &mut Report,
) -> Result<()> {
    let mut canvas = scene::canvas(gl, scan, options)?;
    scene::show_quad(&mut canvas, size);
    let journal_folder = tempfile::tempdir()?;
    canvas.document.start_journal(journal_folder.path())?;
    let truth = files.truth.layer.try_clone()?;
    let mut rows = Rows { canvas, scan, truth: labels_of(&truth), reference: None, report };
    rows.look_at_liver()?;

    let grow = Action::GrowSeeds { margin_mm: MARGIN_MM, background: Some(BACKGROUND) };
    let grow = Edit::new("Grow from seeds", Region::All, grow);
    rows.load(files.seeds_liver)?;
    let liver = rows.one_step("seeds_liver_to_frame", &grow)?;
    rows.correction(labels_of(&liver))?;
    rows.load(files.seeds_16)?;
    rows.one_step("seeds_16_to_frame", &grow)?;

    let fill = Action::FillBetween { label: Some(LIVER), slices: None };
    rows.load(files.slices_liver)?;
    rows.one_step("between_liver_to_frame", &Edit::new("Fill between slices", Region::All, fill))?;

    rows.load(files.truth)?;
    rows.statistics()
}

struct Rows<'a> {
    canvas: Canvas,
    scan: &'a Volume,
    truth: &'a [u16],
    /// Holds the loaded labels on the CPU, if the canvas edits with CUDA.
    reference: Option<Editor>,
    report: &'a mut Report,
}

impl Rows<'_> {
    /// Puts all three slices through the liver, so that each must be drawn again.
    fn look_at_liver(&mut self) -> Result<()> {
        let grid = *self.canvas.document.grid();
        let row = longest_row(&grid, |offset| self.truth[offset] == LIVER);
        let [start, end] = row.with_context(|| format!("truth.nii has no liver, label {LIVER}"))?;
        self.canvas.slices.set_crosshair(between(start, end, 0.5).into());
        Ok(())
    }

    fn load(&mut self, labels: OpenedLabels) -> Result<()> {
        if self.canvas.document.raw_editor()?.path().is_cuda() {
            let options = Options::default().with_backend(Backend::Cpu);
            let reference = Editor::from_volume(self.scan.try_clone()?, options)?;
            self.reference.insert(reference).set_labels(labels_of(&labels.layer).to_vec())?;
        }
        self.canvas.document.load_labels(labels)?;
        // The journal's thread would otherwise still be writing while the row is timed.
        ensure!(self.canvas.document.flush_journal(), "the journal could not be written");
        scene::frame(&mut self.canvas).map(drop)
    }

    /// Times an edit, after one run that compiles its kernels, and returns the labels that it makes.
    fn one_step(&mut self, name: &str, edit: &Edit) -> Result<Volume> {
        let changed = self.canvas.document.apply(edit)?;
        ensure!(changed > 0, "\"{}\" changed nothing", edit.name);
        scene::frame(&mut self.canvas)?;
        let made = self.checked_labels(edit)?;
        self.undo()?;
        let mut samples = Samples::default();
        for _ in repeats(20) {
            let (changed_again, pixels) = samples.time(|| {
                let changed = self.canvas.document.apply(edit)?;
                Ok((changed, scene::frame(&mut self.canvas)?))
            })?;
            ensure!(
                changed_again == changed,
                "\"{}\" changed other voxels when repeated",
                edit.name
            );
            ensure!(pixels > 0, "\"{}\" did not show", edit.name);
            self.undo()?;
        }
        self.report.add_with_dice(name, samples, mean_dice(labels_of(&made), self.truth));
        Ok(made)
    }

    /// Previews the liver, and draws a stroke along the longest row of it that `grown` misses.
    fn correction(&mut self, grown: &[u16]) -> Result<()> {
        let grid = *self.canvas.document.grid();
        let is_missed = |offset: usize| self.truth[offset] == LIVER && grown[offset] != LIVER;
        let Some([start, end]) = longest_row(&grid, is_missed) else {
            self.report.not_run.push("the correcting stroke, as none of the liver was missed");
            return Ok(());
        };
        let radius_mm = STROKE_RADIUS_VOXELS * finest_mm(&grid);
        let with_points = |count: usize| {
            let point = |index| Some(between(start, end, index as f64 / STROKE_POINTS as f64));
            let stroke =
                Stroke { points_mm: (0..count).map(point).collect(), radius_mm, hardness: 1.0 };
            let mut growth = Growth::new(vec![LIVER]);
            growth.background = Some(BACKGROUND);
            growth.margin_mm = MARGIN_MM;
            if count > 0 {
                growth.seeds.push(Seeds { label: LIVER, region: Region::Stroke(stroke) });
            }
            Edit::new("Correct the liver", Region::All, Action::GrowLabels(growth))
        };
        let mut edit = with_points(0);
        self.canvas.document.update(&edit)?;
        scene::frame(&mut self.canvas)?;
        let mut samples = Samples::default();
        for drawn in repeats(STROKE_POINTS) {
            edit = with_points(drawn + 1);
            samples.time(|| {
                self.canvas.document.update(&edit)?;
                scene::frame(&mut self.canvas)
            })?;
        }
        self.canvas.document.commit()?;
        let made = self.checked_labels(&edit)?;
        ensure!(labels_of(&made) != grown, "the correcting stroke changed nothing");
        let dice = mean_dice(labels_of(&made), self.truth);
        self.report.add_with_dice("seeds_correction_to_frame", samples, dice);
        self.undo()
    }

    fn statistics(&mut self) -> Result<()> {
        let expected = voxcarve_edit::label_stats(self.scan, self.truth)?;
        // The first call compiles the kernels.
        self.canvas.document.label_stats()?;
        let mut samples = Samples::default();
        for _ in repeats(40) {
            let found = samples.time(|| {
                let found = self.canvas.document.label_stats()?;
                scene::frame(&mut self.canvas)?;
                Ok(found)
            })?;
            let agree = found.len() == expected.len() && found.iter().zip(&expected).all(is_same);
            ensure!(agree, "the labels' statistics differ from the CPU's");
        }
        self.report.add("label_stats_to_frame", samples);
        Ok(())
    }

    /// The labels after `edit`, which must be those that it makes at once on the CPU.
    fn checked_labels(&mut self, edit: &Edit) -> Result<Volume> {
        let made = self.canvas.document.copy_layer(Layer::Labels)?;
        if let Some(reference) = &mut self.reference {
            reference.begin()?;
            reference.update(edit)?;
            let expected = reference.read_box(Layer::Labels, &made.grid().bounds())?;
            ensure!(
                *made.texels() == expected,
                "\"{}\" gave other labels than on the CPU",
                edit.name
            );
            reference.cancel()?;
        }
        Ok(made)
    }

    fn undo(&mut self) -> Result<()> {
        self.canvas.document.undo()?;
        scene::frame(&mut self.canvas).map(drop)
    }
}

/// Sums of floats may differ in their last bits.
fn is_same((a, b): (&LabelStats, &LabelStats)) -> bool {
    let exact = |stats: &LabelStats| (stats.label, stats.voxels, stats.min, stats.max);
    let [a_mean, b_mean] = [a, b].map(|stats| stats.mean.unwrap_or(0.0));
    exact(a) == exact(b) && (a_mean - b_mean).abs() <= 1e-6 * (1.0 + b_mean.abs())
}

/// The ends, in millimetres, of the longest run along x of chosen voxels. Only rows a few voxels apart
/// are looked at, so that a large scan takes no longer than a small one.
fn longest_row(grid: &Grid, is_chosen: impl Fn(usize) -> bool) -> Option<[[f64; 3]; 2]> {
    const MOST_ROWS: usize = 128;
    let [nx, ny, nz] = grid.dims();
    let mut longest = 0;
    let mut ends = None;
    for z in (0..nz).step_by(nz.div_ceil(MOST_ROWS)) {
        for y in (0..ny).step_by(ny.div_ceil(MOST_ROWS)) {
            let row = grid.bounds().offset_of([0, y, z]);
            let mut length = 0;
            for x in 0..nx {
                length = if is_chosen(row + x) { length + 1 } else { 0 };
                if length > longest {
                    longest = length;
                    ends = Some([[x + 1 - length, y, z], [x, y, z]]);
                }
            }
        }
    }
    Some(ends?.map(|voxel| grid.world_mm(voxel.map(|at| at as f64)).into()))
}

fn between(start: [f64; 3], end: [f64; 3], share: f64) -> [f64; 3] {
    std::array::from_fn(|axis| start[axis] + share * (end[axis] - start[axis]))
}
