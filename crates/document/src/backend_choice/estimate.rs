//! How long a recipe takes on each back end.

use voxcarve_edit::{Edit, Frames, Recipe};
use voxcarve_volume::Grid;

use super::cpu_work::CpuWork;

/// The share of the CPU's work that more threads do not shorten. With this value, 16 threads are 9
/// times as fast as one.
const SERIAL_SHARE: f64 = 0.05;

/// How many CPU cores match one GPU's speed. It is more for an H100, and fewer for a desktop card.
const CORES_IN_A_GPU: f64 = 300.0;

/// How many bytes of pageable memory go to the GPU and back in a second.
const ROUND_TRIP_BYTES_PER_SECOND: f64 = 3.5e9;

/// To make a scan's stream and arrays on the GPU, and to free them.
const CUDA_SCAN_SECONDS: f64 = 3e-3;

/// To launch an edit's kernels and wait for them.
const CUDA_EDIT_SECONDS: f64 = 1e-4;

/// What an estimate needs to know of a scan.
#[derive(Clone, Copy, Debug)]
pub struct ScanSize {
    /// The size and place of each frame.
    pub grid: Grid,
    /// How many frames it has.
    pub frame_count: usize,
    /// The length of a voxel as the editor holds it.
    pub texel_bytes: usize,
}

/// The time from a scan's arrays on the host to the edited ones there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// On the CPU.
    pub cpu_seconds: f64,
    /// With CUDA, once that has started.
    pub cuda_seconds: f64,
}

impl Estimate {
    /// `chosen` is the frames that the user chose for edits that name none.
    pub fn new(recipe: &Recipe, chosen: Option<Frames>, scan: &ScanSize, threads: usize) -> Self {
        let work = CpuWork::on(&scan.grid);
        let mut core_seconds = 0.0;
        let mut passes = 0;
        let mut frames_sent = 0;
        for edit in &recipe.edits {
            let is_of_all = edit.frames.or(chosen) == Some(Frames::All);
            let frames = if is_of_all { scan.frame_count } else { 1 };
            core_seconds += frames as f64 * work.core_seconds(edit);
            passes += frames;
            frames_sent = frames_sent.max(frames);
        }
        let uses_labels = recipe.edits.iter().any(Edit::uses_labels);
        let label_bytes = if uses_labels { size_of::<u16>() } else { 0 };
        let bytes_sent = scan.grid.voxel_count() * (frames_sent * scan.texel_bytes + label_bytes);
        Self {
            cpu_seconds: core_seconds * (SERIAL_SHARE + (1.0 - SERIAL_SHARE) / threads as f64),
            cuda_seconds: CUDA_SCAN_SECONDS
                + bytes_sent as f64 / ROUND_TRIP_BYTES_PER_SECOND
                + passes as f64 * CUDA_EDIT_SECONDS
                + core_seconds / CORES_IN_A_GPU,
        }
    }

    /// What CUDA saves once it has started. It is negative if the CPU is quicker even then.
    pub(super) fn saved_seconds(self) -> f64 {
        self.cpu_seconds - self.cuda_seconds
    }
}
