//! Reads the header of every file in a folder, and sorts out the images.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use alphanumeric_sort::compare_path;
use dicom_dictionary_std::tags;
use rayon::prelude::*;
use voxcarve_volume::{Progress, check_room};
use walkdir::{DirEntry, WalkDir};

use super::super::{Dicom, DicomFile};
use super::{Problem, SeriesName, Slice};
use crate::error::{At, Cause, Result};
use crate::formats::Format;
use crate::names::format_named_by;

/// A disc or a study has far fewer. This stops a walk through a whole disk.
const MAX_ENTRIES: u64 = 500_000;

/// Memory is asked for after this many files, each of which leaves about a kilobyte.
const FILES_PER_BATCH: usize = 4096;
const BYTES_PER_FILE: usize = 2 << 10;

#[derive(Default)]
pub(super) struct Survey {
    /// In the order of their files.
    pub slices: Vec<Slice>,
    pub refused: Vec<RefusedImage>,
    /// Files that cannot be read, or that only their names mark as DICOM. Each may be a slice.
    pub unreadable_count: usize,
}

/// A DICOM image that is damaged, or of a kind that we cannot read.
pub(super) struct RefusedImage {
    /// Its fields are empty if the damage comes before them in the file.
    pub series: SeriesName,
    pub sop_instance_uid: String,
    pub instance_number: Option<i64>,
    pub size: [usize; 2],
    pub problem: Problem,
}

enum Found {
    Slices(Vec<Slice>),
    Refused(Box<RefusedImage>),
    Unreadable,
    Other,
}

impl Survey {
    /// `folder` is what errors name.
    pub fn of(paths: &[PathBuf], folder: &Path, progress: &Progress) -> Result<Self> {
        let done = AtomicUsize::new(0);
        let examine = |path: &PathBuf| {
            progress.report(done.fetch_add(1, Relaxed), paths.len())?;
            Ok(examine(path))
        };
        let mut survey = Self::default();
        for batch in paths.chunks(FILES_PER_BATCH) {
            check_room(paths.len() * BYTES_PER_FILE).at(folder)?;
            let batch = batch.par_iter().map(examine).collect::<Result<Vec<_>, Cause>>();
            for found in batch.at(folder)? {
                match found {
                    Found::Slices(slices) => survey.slices.extend(slices),
                    Found::Refused(image) => survey.refused.push(*image),
                    Found::Unreadable => survey.unreadable_count += 1,
                    Found::Other => {}
                }
            }
        }
        Ok(survey)
    }
}

fn examine(path: &Path) -> Found {
    let (file, damage) = match DicomFile::open_partly(path) {
        Ok(opened) => opened,
        Err(error) if error.is_other_format() && !may_be_a_lost_slice(path) => return Found::Other,
        Err(error) => {
            log::info!("passed over {error}");
            return Found::Unreadable;
        }
    };
    if !file.is_image() {
        return Found::Other;
    }
    match damage.map_or_else(|| Slice::all_of(&file), Err) {
        Ok(slices) => Found::Slices(slices),
        Err(cause) => {
            log::info!("cannot read {}: {cause}", path.display());
            let data_set = &file.data_set;
            let length = |tag| data_set.number(tag).unwrap_or_default() as usize;
            Found::Refused(Box::new(RefusedImage {
                series: SeriesName::of(data_set),
                sop_instance_uid: data_set.text(tags::SOP_INSTANCE_UID).unwrap_or_default(),
                instance_number: data_set.integer(tags::INSTANCE_NUMBER),
                size: [tags::COLUMNS, tags::ROWS].map(length),
                problem: Problem { file: Some(path.to_owned()), cause: cause.to_string() },
            }))
        }
    }
}

/// A copy that failed at its start leaves a file with nothing, or only the zeros of its preamble.
fn may_be_a_lost_slice(path: &Path) -> bool {
    let is_tiny = path.metadata().is_ok_and(|metadata| metadata.len() < 132);
    let is_blank = |bytes: Vec<u8>| bytes.iter().take(128).all(|&byte| byte == 0);
    // The only folders that come here are those that could not be listed.
    path.is_dir()
        || format_named_by(path).is_some_and(|format| format.name() == Dicom.name())
        || (is_tiny && std::fs::read(path).is_ok_and(is_blank))
}

/// The files in `folder`, to a `depth` of 1 or more, in natural order. What cannot be listed is among
/// them, and then counts as unreadable.
pub(super) fn files_in(folder: &Path, depth: usize, progress: &Progress) -> Result<Vec<PathBuf>> {
    // Hidden files are a system's notes on the others, or copies under way.
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let walk = WalkDir::new(folder).max_depth(depth).follow_links(true);
    let mut paths = Vec::new();
    for (count, entry) in (1..).zip(walk.into_iter().filter_entry(is_shown)) {
        progress.check().at(folder)?;
        if count > MAX_ENTRIES {
            let cause = format!("it holds over {MAX_ENTRIES} files; choose a folder within it");
            return Err(Cause::Unsupported(cause)).at(folder);
        }
        match entry {
            Ok(entry) if entry.file_type().is_file() => paths.push(entry.into_path()),
            Ok(_) => {}
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) if error.depth() == 0 => return Err(std::io::Error::from(error)).at(folder),
            Err(error) => paths.extend(error.path().map(Path::to_owned)),
        }
    }
    paths.sort_by(|first, second| compare_path(first, second));
    Ok(paths)
}
