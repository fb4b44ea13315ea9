//! How far the files of a batch may overlap: as far as memory allows, and never so that a result
//! would depend on which of two threads comes first.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use voxcarve_io::resolved_files;
use voxcarve_volume::{check_room, start_threads};

use super::Args;
use super::job::Job;
use super::pipeline::{ReadNext, STAGE_COUNT};

/// Limits on the size of a scan that may share memory with others. The first that fits is used.
const SHARED_MIB: [usize; 5] = [1024, 512, 256, 128, 64];

/// A limit fits if the system grants this many times as much memory. Three scans and a filter's
/// arrays take half of that.
const ROOM_FACTOR: usize = 16;

pub(super) struct Overlap {
    /// `None` if every file must be written before the next is read.
    largest_shared_bytes: Option<usize>,
}

impl Overlap {
    pub fn of(args: &Args, jobs: &[Job]) -> Self {
        let has_threads = start_threads().is_ok() && rayon::current_num_threads() > 1;
        if !has_threads || may_read_outputs(args, jobs) {
            return Self { largest_shared_bytes: None };
        }
        let fits = |bytes: &usize| check_room(bytes.saturating_mul(ROOM_FACTOR)).is_ok();
        Self { largest_shared_bytes: SHARED_MIB.into_iter().map(|mib| mib << 20).find(fits) }
    }

    pub fn thread_count(&self) -> usize {
        if self.largest_shared_bytes.is_some() { STAGE_COUNT } else { 1 }
    }

    /// When the next file may be read, after a scan that takes this much memory.
    pub fn after(&self, bytes: usize) -> ReadNext {
        let may_share = self.largest_shared_bytes.is_some_and(|largest| bytes <= largest);
        if may_share { ReadNext::AtOnce } else { ReadNext::AfterWriting }
    }
}

/// Whether one scan's outputs could change what is read for another, in the ways that
/// [`check_outputs`](super::job::check_outputs) allows: they may join a folder of slices, replace
/// the names file of the labels, or with `--force` replace a scan that also masks another.
fn may_read_outputs(args: &Args, jobs: &[Job]) -> bool {
    let outputs = jobs.iter().flat_map(Job::outputs).flat_map(resolved_files);
    let folders: HashSet<PathBuf> =
        outputs.filter_map(|file| Some(file.parent()?.to_owned())).collect();
    let holds_outputs = |input: &Path| {
        input.canonicalize().is_ok_and(|input| folders.iter().any(|it| it.starts_with(&input)))
    };
    let is_beside_outputs = |input: &Path| {
        let files = resolved_files(input);
        files.iter().filter_map(|file| file.parent()).any(|folder| folders.contains(folder))
    };
    let volumes = jobs.iter().flat_map(|job| args.volumes.files_for(job.file));
    let mut companions = volumes.chain(args.labels.clone());
    jobs.iter().any(|job| holds_outputs(job.file))
        || companions.any(|input| holds_outputs(&input) || is_beside_outputs(&input))
}
