//! DICOM images, which are read and never written.
//!
//! `file` parses one file and `pixels` decodes its frames. `series` reads every header in a folder
//! and sorts the slices into stacks, each of which a user knows as a series. `arrangement` puts the
//! chosen stack on a grid, and `decoder` makes that grid's slices.

mod arrangement;
mod decoder;
mod file;
mod header;
mod pixels;
mod reader;
mod series;
mod thumbnail;
mod values;

use std::path::Path;

use voxcarve_volume::Progress;

pub(crate) use self::file::{DataSet, DicomFile};
pub(crate) use self::header::{DicomHeader, SourceSlice};
pub(crate) use self::pixels::{PixelFormat, Pixels};
use self::reader::StackReader;
pub(crate) use self::series::Slice;
use self::series::{Stack, find_stacks};
pub(crate) use self::thumbnail::thumbnail;
use super::{Format, Opening, VoxelReader};
use crate::error::{At, Cause, Result};
use crate::names::ScanFiles;
use crate::{ReadOptions, SeriesSummary};

/// Reading the headers is shown as the first of this many stages of opening.
const STAGES: usize = 5;

pub(super) struct Dicom;

impl Format for Dicom {
    fn name(&self) -> &'static str {
        "DICOM"
    }

    fn endings(&self) -> &'static [&'static str] {
        &[".dcm", ".ima"]
    }

    fn open(&self, files: &ScanFiles, opening: &Opening) -> Result<Box<dyn VoxelReader>> {
        let path = &files.header;
        let stacks = find_stacks(path, &opening.progress.stage(0, STAGES))?;
        let series = choose(&stacks, opening.options).at(path)?;
        Ok(Box::new(StackReader::new(&stacks[series - 1], series, opening.options, path)?))
    }
}

pub(crate) fn list_series(path: &Path, progress: &Progress) -> Result<Vec<SeriesSummary>> {
    Ok(summaries(&find_stacks(path, progress)?))
}

fn summaries(stacks: &[Stack]) -> Vec<SeriesSummary> {
    (1..).zip(stacks).map(|(series, stack)| stack.summary(series)).collect()
}

/// The number of a stack, from 1.
fn choose(stacks: &[Stack], options: ReadOptions) -> Result<usize, Cause> {
    if let Some(key) = options.series_key {
        let has_key = |series: &usize| {
            series.checked_sub(1).and_then(|index| stacks.get(index)).map(Stack::key) == Some(key)
        };
        // Stacks without UIDs can share a key, so the number is tried first.
        let found = options.series.into_iter().chain(1..=stacks.len()).find(has_key);
        let gone = "the series that was chosen is no longer here, or has lost its first image";
        return found.ok_or_else(|| Cause::Unsupported(gone.to_owned()));
    }
    match options.series {
        Some(series) if (1..=stacks.len()).contains(&series) => Ok(series),
        Some(asked_for) => Err(Cause::NoSuchSeries { asked_for, found: stacks.len() }),
        None if stacks.len() == 1 => Ok(1),
        None => Err(Cause::SeveralSeries(summaries(stacks))),
    }
}
