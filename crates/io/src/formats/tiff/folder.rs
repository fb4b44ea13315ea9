//! A folder with a file for each slice.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use voxcarve_volume::Progress;

use super::container::Container;
use super::description::Description;
use super::entry::Directory;
use super::page::Page;
use super::slice_names::{self, file_name};
use super::stack::{Stack, check_holds, full_pages, has_other_images};
use crate::error::{At, Cause, Result};
use crate::names::is_tiff_name;

/// A file that holds one slice.
struct SliceFile {
    page: Page,
    directory: Directory,
    /// Whether it holds other images too, such as a thumbnail.
    has_other_images: bool,
}

pub(super) fn stack_in(folder: &Path, progress: &Progress) -> Result<Stack> {
    let mut paths = tiffs_in(folder).at(folder)?;
    paths.sort();
    let count = paths.len();
    let first = paths.first().ok_or(Cause::Folder).at(folder)?;
    // One stack, or an OME set, says itself how it is arranged.
    match Stack::of_file(first, progress) {
        Ok(mut stack) if stack.file_count == count => {
            // It may be the preview of slices that are in another format.
            if count == 1 {
                stack.notes.push(format!("its only TIFF, {}, is opened", file_name(first)));
            }
            return Ok(stack);
        }
        // It may be a stray file. If it is a slice, the error comes again.
        _ => progress.check().at(folder)?,
    }
    let mut notes = Vec::new();
    let (paths, order) = slice_names::arrange(paths, &mut notes).at(folder)?;
    let SliceFile { page: first, directory, has_other_images } =
        read_slice(&paths[0], progress).at(&paths[0])?;
    let read = |path: &PathBuf| read_slice(path, progress).map(|file| file.page).at(path);
    let others: Vec<_> = paths[1..].par_iter().map(read).collect();
    let pages = [Ok(first)].into_iter().chain(others).collect::<Result<Vec<_>>>()?;
    // The odd one out may be the first.
    let usual = &pages[pages.len() / 2];
    if let Some(odd) = pages.iter().find(|page| page.pixels != usual.pixels) {
        return Err(Cause::Unsupported(format!(
            "its slices are not one stack: {} has {}, and {} has {}",
            file_name(&odd.path),
            odd.pixels,
            file_name(&usual.path),
            usual.pixels
        )))
        .at(folder);
    }
    let mut stack = Stack {
        description: Description::of(&directory).at(&paths[0])?,
        directories: vec![directory],
        file_count: pages.len(),
        pages,
        order,
        has_other_images,
        notes,
    };
    stack.add_samples();
    Ok(stack)
}

/// Hidden files, such as those that macOS adds to a copy, are left out.
fn tiffs_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if is_tiff_name(&path) && !file_name(&path).starts_with('.') && path.is_file() {
            paths.push(path);
        }
    }
    Ok(paths)
}

fn read_slice(path: &Path, progress: &Progress) -> Result<SliceFile, Cause> {
    let mut file = match Container::read(path, progress) {
        Err(Cause::UnknownFormat) => Err(Cause::Header("this slice is not a TIFF".to_owned())),
        read => read,
    }?;
    let [index] = full_pages(&file)[..] else {
        return Err(Cause::Unsupported(
            "this is a whole stack, so its folder is not one of slices; open one of the files"
                .to_owned(),
        ));
    };
    let page = Page::of(&file, &file.directories[index])?;
    check_holds(page.stored_bytes(), file.size)?;
    let has_other_images = has_other_images(std::slice::from_ref(&file), 1);
    Ok(SliceFile { page, directory: file.directories.swap_remove(index), has_other_images })
}
