//! Decides which pages of a file are its slices, and how they are arranged.

use std::path::Path;

use voxcarve_volume::Progress;

use super::container::Container;
use super::description::Description;
use super::entry::Directory;
use super::order::{Axis, PlaneOrder};
use super::page::Page;
use super::pixels::Pixels;
use super::tag;
use crate::error::{At, Cause, Result};

#[derive(Clone, Copy, Debug)]
pub(super) struct PageAddress {
    pub file: usize,
    pub directory: usize,
}

/// Where a stack keeps a slice.
pub(super) struct SliceAddress {
    pub page: usize,
    /// Which of each pixel's samples it is.
    pub sample: usize,
}

/// The pages of one scan, all with the same pixels.
pub(super) struct Stack {
    /// If only the first is listed, the others follow its pixels in the file.
    pub pages: Vec<Page>,
    /// The directories of the first pages. There is at least one.
    pub directories: Vec<Directory>,
    /// The order of the planes. A page holds one plane for each sample, or just one if its samples
    /// are a colour.
    pub order: PlaneOrder,
    pub description: Description,
    /// Whether its files also hold thumbnails, a pyramid or further images.
    pub has_other_images: bool,
    pub file_count: usize,
    pub notes: Vec<String>,
}

impl Stack {
    pub fn of_file(path: &Path, progress: &Progress) -> Result<Self> {
        let file = Container::read(path, progress).at(path)?;
        let description = Description::of(&file.directories[0]).at(path)?;
        let mut files = vec![file];
        let mut notes = Vec::new();
        let (order, addresses) = match &description.ome {
            Some(ome) => ome.pages(&mut files, progress)?,
            None => arrange(&files[0], &description, &mut notes).at(path)?,
        };
        if let Some(ome) = description.ome.as_ref().filter(|ome| ome.image_count > 1) {
            let count = ome.image_count;
            notes.push(format!("only the first of its {count} images is read, and is saved"));
        }
        let pages = read_pages(&files, &addresses)?;
        if pages.len() < order.count() {
            check_follows_first(&pages[0], order.count(), files[0].size).at(path)?;
        }
        let has_other_images = has_other_images(&files, pages.len());
        let take = |address: &PageAddress| {
            std::mem::take(&mut files[address.file].directories[address.directory])
        };
        let directories = addresses.iter().map(take).collect();
        let file_count = files.len();
        let mut stack =
            Self { pages, directories, order, description, has_other_images, file_count, notes };
        stack.add_samples();
        Ok(stack)
    }

    pub fn pixels(&self) -> Pixels {
        self.pages[0].pixels
    }

    /// Adds the pages' samples to `order` as its fastest axis, so that it counts planes.
    pub fn add_samples(&mut self) {
        // tifffile takes an array of three or four slices for a picture in colour.
        let is_volume =
            self.description.shaped.as_ref().is_some_and(|shaped| shaped.is_bare_volume());
        let mut axis = Axis::Channel;
        if is_volume && self.pages[0].is_planar && self.order.count() == 1 {
            self.pages[0].pixels.is_colour = false;
            let count = self.pixels().samples;
            self.notes.push(format!("the {count} colours of its one page are taken to be slices"));
            axis = Axis::Z;
        }
        self.order.0.insert(0, (axis, self.pixels().planes()));
    }

    /// Fiji and tifffile often call a mask's slices times or channels. Its scan shows what is meant.
    pub fn take_as_slices(&mut self, count: usize) {
        let [_, times, channels] = self.order.lengths();
        if count > 1 && self.order.count() == count && [times, channels].contains(&count) {
            self.order = PlaneOrder::of_slices(count);
            self.notes.push(format!("its {count} frames are taken to be the scan's slices"));
        }
    }

    pub fn locate(&self, slice: usize) -> SliceAddress {
        let plane = self.order.plane_of(slice);
        let planes_per_page = self.pixels().planes();
        SliceAddress { page: plane / planes_per_page, sample: plane % planes_per_page }
    }

    /// A page, and how many bytes to add to its offsets. A page that has no directory is given as
    /// the first page, with the distance from that one.
    pub fn page(&self, index: usize) -> (&Page, u64) {
        match self.pages.get(index) {
            Some(page) => (page, 0),
            None => (&self.pages[0], index as u64 * self.pages[0].stored_bytes()),
        }
    }
}

pub(super) fn has_other_images(files: &[Container], pages_read: usize) -> bool {
    let mut directories = files.iter().flat_map(|file| &file.directories);
    directories.clone().count() > pages_read
        || directories.any(|directory| directory.get(tag::SUB_DIRECTORIES).is_some())
}

/// The indices of the directories that are no thumbnail, level of a pyramid or mask.
pub(super) fn full_pages(file: &Container) -> Vec<usize> {
    let is_full = |&index: &usize| {
        file.directories[index].integer(tag::SUBFILE_TYPE).is_none_or(|flags| flags & 0b101 == 0)
    };
    let all = 0..file.directories.len();
    if all.clone().any(|index| is_full(&index)) {
        all.filter(is_full).collect()
    } else {
        all.collect()
    }
}

fn arrange(
    file: &Container,
    description: &Description,
    notes: &mut Vec<String>,
) -> Result<(PlaneOrder, Vec<PageAddress>), Cause> {
    let mut indices = full_pages(file);
    let found = indices.len();
    let first = &file.directories[indices[0]];
    let described = match (&description.imagej, &description.shaped) {
        (Some(imagej), _) => Some(imagej.order(notes)?),
        (None, Some(shaped)) => shaped.order(&Page::of(file, first)?),
        (None, None) => {
            first.get(tag::STK_PLANES).map(|planes| PlaneOrder::of_slices(planes.count()))
        }
    };
    if first.get(tag::ZEISS_LSM).is_some() {
        notes.push("Zeiss's header is not read, so any times are stacked as slices".to_owned());
    }
    // A stack that was written a page at a time describes only that page.
    let order = described.filter(|order| order.count() > 1).unwrap_or(PlaneOrder::of_slices(found));
    let count = order.count();
    if count < found && description.imagej.is_none() {
        notes.push(format!(
            "only its first array, {count} of its {found} pages, is read, and is saved"
        ));
        indices.truncate(count);
    } else if count != found && found > 1 {
        return Err(Cause::Header(format!("it describes {count} images, and has {found} pages")));
    }
    Ok((order, indices.into_iter().map(|directory| PageAddress { file: 0, directory }).collect()))
}

fn read_pages(files: &[Container], addresses: &[PageAddress]) -> Result<Vec<Page>> {
    let mut pages: Vec<Page> = Vec::new();
    let mut stored_bytes = vec![0_u64; files.len()];
    for address in addresses {
        let file = &files[address.file];
        let page = Page::of(file, &file.directories[address.directory]).at(&file.path)?;
        if let Some(first) = pages.first().filter(|first| first.pixels != page.pixels) {
            return Err(Cause::Unsupported(format!(
                "its pages are not one stack: page {} has {}, and the first has {}",
                address.directory + 1,
                page.pixels,
                first.pixels
            )))
            .at(&file.path);
        }
        // Pages that share their pixels could promise any amount.
        let needed = stored_bytes[address.file].saturating_add(page.stored_bytes());
        stored_bytes[address.file] = needed;
        check_holds(needed, file.size).at(&file.path)?;
        pages.push(page);
    }
    Ok(pages)
}

/// Over 4 GB, ImageJ describes only the first page.
fn check_follows_first(first: &Page, count: usize, size: u64) -> Result<(), Cause> {
    if !first.is_contiguous() {
        return Err(Cause::Header(format!("it describes {count} images, and has one page")));
    }
    let bytes = first.stored_bytes().saturating_mul(count as u64);
    check_holds(first.chunks[0].start.saturating_add(bytes), size)
}

pub(super) fn check_holds(needed: u64, found: u64) -> Result<(), Cause> {
    if needed > found { Err(Cause::Truncated { needed, found }) } else { Ok(()) }
}
