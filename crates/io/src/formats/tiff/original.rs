//! The bytes around an uncompressed stack's voxels, so that a save changes only the voxels.

use std::fs::File;
use std::ops::Range;

use voxcarve_volume::{Progress, try_zeros};

use super::checksum;
use super::container::read_at;
use super::page::Page;
use super::sinks::{Scatter, write_at, write_voxels};
use super::stack::Stack;
use crate::disk::atomic::stage;
use crate::error::Cause;
use crate::names::ScanFiles;
use crate::saving::VoxelsToSave;

/// A file with more than this beside its voxels is written anew.
const MAX_KEPT_BYTES: u64 = 128 << 20;

#[derive(Debug)]
pub(super) struct Original {
    /// Where the voxels lie, in the scan's order.
    runs: Vec<Range<u64>>,
    /// Everything else, by its offset.
    rest: Vec<(u64, Vec<u8>)>,
    description: Vec<u8>,
}

impl Original {
    /// `None` if the file cannot be patched. One with a thumbnail is not, since that would still
    /// show what has been erased.
    pub fn of(stack: &Stack, description: &[u8]) -> Result<Option<Self>, Cause> {
        let is_whole_file = stack.file_count == 1 && !stack.has_other_images;
        if !is_whole_file || !stack.pages.iter().all(Page::is_stored_as_voxels) {
            return Ok(None);
        }
        let mut runs: Vec<Range<u64>> = Vec::new();
        for slice in 0..stack.order.count() {
            let (page, shift) = stack.page(stack.locate(slice).page);
            for chunk in &page.chunks {
                match runs.last_mut() {
                    Some(last) if last.end == chunk.start + shift => last.end = chunk.end + shift,
                    _ => runs.push(chunk.start + shift..chunk.end + shift),
                }
            }
        }
        let mut file = File::open(&stack.pages[0].path)?;
        let size = file.metadata()?.len();
        let mut in_file_order = runs.clone();
        in_file_order.sort_by_key(|run| run.start);
        let mut rest = Vec::new();
        let mut position = 0;
        let mut kept_bytes = 0;
        for run in in_file_order.into_iter().chain(std::iter::once(size..size)) {
            let Some(length) = run.start.checked_sub(position) else { return Ok(None) };
            kept_bytes += length;
            if kept_bytes > MAX_KEPT_BYTES {
                return Ok(None);
            }
            let mut bytes = try_zeros(length as usize)?;
            read_at(&mut file, position, &mut bytes)?;
            rest.push((position, bytes));
            position = run.end;
        }
        Ok(Some(Self { runs, rest, description: description.to_vec() }))
    }

    pub fn write(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        let layout = voxels.layout().clone();
        let mut file = stage(&files.header)?;
        let crc =
            write_voxels(voxels, Scatter::new(&mut file, self.runs.iter().cloned()), progress)?;
        for (offset, bytes) in &self.rest {
            write_at(&mut file, *offset, bytes)?;
        }
        file.commit()?;
        Ok(checksum(crc, &layout, &self.description))
    }
}
