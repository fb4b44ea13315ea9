//! `--backend`: where each scan is edited, and when CUDA starts.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use voxcarve_document::{BatchChooser, Document, EditReport, Estimate, RecipeRun, ScanSize};
use voxcarve_edit::{Backend, Editor, Options, Recipe, warm_up};
use voxcarve_io::read_grid_with;
use voxcarve_volume::{Encoding, Grid, Progress, Volume};

use super::Args;

/// How long a voxel of a NIfTI file takes to read, from the system's cache.
const PLAIN_VOXEL_SECONDS: f64 = 1e-9;
const GZIPPED_VOXEL_SECONDS: f64 = 7e-9;

/// Runs a recipe on one scan after another, each on the back end that suits it.
pub(super) struct Backends<'a> {
    args: &'a Args,
    chooser: BatchChooser,
}

impl<'a> Backends<'a> {
    /// Starts CUDA now if it is going to be used, so that it is up sooner after `first` is read.
    pub fn prepare(args: &'a Args, recipe: &Recipe, first: &Path, scan_count: usize) -> Self {
        let mut backends = Self { args, chooser: BatchChooser::default() };
        match args.backend.backend {
            Backend::Cuda => warm_up(),
            Backend::Auto => {
                if let Some((size, reading_seconds)) = look_ahead(args, first) {
                    let threads = rayon::current_num_threads();
                    let estimate = Estimate::new(recipe, args.frame, &size, threads);
                    backends.start_cuda_if_it_pays(estimate, scan_count, reading_seconds);
                }
            }
            _ => {}
        }
        backends
    }

    fn start_cuda_if_it_pays(&mut self, estimate: Estimate, scans: usize, reading_seconds: f64) {
        if self.chooser.should_start_cuda(estimate, scans, reading_seconds) {
            log::info!("starting CUDA for {scans} scans, each with {estimate:.3?}");
            self.chooser.note_cuda_start(Instant::now());
            warm_up();
        }
    }

    /// Makes the edits, and leaves the voxels on the host. `scans_left` includes this one. Returns
    /// where the edits ran, and what they did.
    pub fn edit(
        &mut self,
        document: &mut Document,
        run: RecipeRun,
        scans_left: usize,
        progress: &Progress,
    ) -> Result<(Backend, Vec<EditReport>)> {
        let estimate = document.estimate(run.recipe(), self.args.frame);
        let asked_for = self.args.backend.backend;
        if asked_for == Backend::Auto {
            self.start_cuda_if_it_pays(estimate, scans_left, 0.0);
            document.set_backend(self.chooser.backend_for(estimate, Instant::now()));
        }
        let start = Instant::now();
        let edits = document.run_recipe(run, progress)?;
        let ran_on = match document.started_editor() {
            Some(editor) if editor.path().is_cuda() => Backend::Cuda,
            None if asked_for == Backend::Cuda => {
                // Asking for CUDA fails without it, even when there is nothing to do.
                check_cuda()?;
                Backend::Cuda
            }
            _ => Backend::Cpu,
        };
        document.finish_editing()?;
        let seconds = start.elapsed().as_secs_f64();
        log::info!("the edits took {seconds:.3} s on {ran_on}, against {estimate:.3?}");
        self.chooser.note_time(estimate, ran_on, seconds);
        Ok((ran_on, edits))
    }
}

/// A scan's size, taken to be one frame of 16 bits, and the seconds that reading it will take.
///
/// It looks only at NIfTI files, whose header costs nothing to read twice. A pipe cannot be read
/// twice at all, and other formats may need every slice.
fn look_ahead(args: &Args, file: &Path) -> Option<(ScanSize, f64)> {
    let name = file.file_name().filter(|_| file.is_file())?.as_encoded_bytes();
    let endings = [(".nii", PLAIN_VOXEL_SECONDS), (".nii.gz", GZIPPED_VOXEL_SECONDS)];
    let (_, voxel_seconds) = endings.iter().find(|(end, _)| name.ends_with(end.as_bytes()))?;
    let grid = read_grid_with(file, args.read.options()).ok()?;
    let size = ScanSize { grid, frame_count: 1, texel_bytes: 2 };
    Some((size, grid.voxel_count() as f64 * voxel_seconds))
}

fn check_cuda() -> Result<()> {
    let one_voxel = Volume::from_fn(Grid::with_spacing([1; 3], [1.0; 3])?, Encoding::U8, |_| 0.0);
    Editor::from_volume(one_voxel, Options::default().with_backend(Backend::Cuda))?;
    Ok(())
}
