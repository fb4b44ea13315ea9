//! Finds the page that holds each plane of an OME image, in its file or in others beside it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use voxcarve_volume::Progress;

use super::{Attributes, Ome, invalid};
use crate::error::{At, Cause, Result};
use crate::formats::tiff::container::Container;
use crate::formats::tiff::order::PlaneOrder;
use crate::formats::tiff::pixels::Pixels;
use crate::formats::tiff::stack::PageAddress;

impl Ome {
    /// `files` holds the file that was opened, and gains the others that it names.
    pub(in crate::formats::tiff) fn pages(
        &self,
        files: &mut Vec<Container>,
        progress: &Progress,
    ) -> Result<(PlaneOrder, Vec<PageAddress>)> {
        let path = files[0].path.clone();
        let mut file_by_name = BTreeMap::new();
        let mut sources = Vec::new();
        let names: BTreeSet<_> = self.blocks.iter().map(|block| block.get("FileName")).collect();
        for block in &self.blocks {
            // A file that has been renamed still has its UUID, or is the only one.
            let is_here =
                names.len() == 1 || self.uuid.is_some() && block.get("UUID") == self.uuid.as_ref();
            let name = block.get("FileName").filter(|name| !is_here && !path.ends_with(name));
            if let Some(name) = name.filter(|name| !file_by_name.contains_key(name)) {
                file_by_name.insert(name, files.len());
                files.push(open_beside(&path, name, progress)?);
            }
            sources.push((block, name.map_or(0, |name| file_by_name[name])));
        }
        let whole_file = Attributes::new();
        if sources.is_empty() {
            sources.push((&whole_file, 0));
        }
        self.place(files, &sources).at(&path)
    }

    fn place(
        &self,
        files: &[Container],
        sources: &[(&Attributes, usize)],
    ) -> Result<(PlaneOrder, Vec<PageAddress>), Cause> {
        let samples = Pixels::of(&files[0].directories[0])?.samples;
        let [slices, times, channels] =
            ["SizeZ", "SizeT", "SizeC"].map(|key| number(&self.pixels, key));
        let mut lengths = [slices?, times?, channels?].map(|length| length.unwrap_or(1));
        lengths[2] = lengths[2].div_ceil(samples);
        let order = PlaneOrder::new(self.axes()?, lengths);
        let available: usize = files.iter().map(|file| file.directories.len()).sum();
        if !(1..=available).contains(&order.count()) {
            let count = order.count();
            return Err(invalid(&format!(
                "describes {count} planes, and there are {available} pages"
            )));
        }
        let mut pages = vec![None; order.count()];
        for &(block, file) in sources {
            let [z, time, channel] = ["FirstZ", "FirstT", "FirstC"].map(|key| number(block, key));
            let position = [z?, time?, channel?].map(|index| index.unwrap_or(0));
            let first = number(block, "IFD")?;
            let directories = files[file].directories.len();
            let count = number(block, "PlaneCount")?.or(number(block, "NumPlanes")?);
            let count = count.unwrap_or(if first.is_some() { 1 } else { directories });
            let first = first.unwrap_or(0);
            let is_outside = position.iter().zip(lengths).any(|(&index, length)| index >= length);
            if is_outside || first.saturating_add(count) > directories {
                return Err(invalid("names a plane or a page that is not there"));
            }
            let planes = pages.iter_mut().skip(order.plane_at(position));
            for (plane, directory) in planes.zip(first..first + count) {
                if plane.replace(PageAddress { file, directory }).is_some() {
                    return Err(invalid("gives two pages for one plane"));
                }
            }
        }
        let missing = pages.iter().filter(|page| page.is_none()).count();
        let pages = pages.into_iter().collect::<Option<_>>().ok_or_else(|| {
            invalid(&format!("gives no page for {missing} of its {} planes", order.count()))
        })?;
        Ok((order, pages))
    }
}

fn number(attributes: &Attributes, key: &str) -> Result<Option<usize>, Cause> {
    let Some(text) = attributes.get(key) else { return Ok(None) };
    text.trim().parse().map(Some).map_err(|_| invalid(&format!("has the {key} \"{text:.20}\"")))
}

fn open_beside(path: &Path, name: &str, progress: &Progress) -> Result<Container> {
    let other = path.with_file_name(name);
    if Path::new(name).file_name() != Some(name.as_ref()) || !other.is_file() {
        return Err(Cause::Unsupported(format!(
            "this is one file of an OME-TIFF set, and {name:.200} is not in its folder"
        )))
        .at(path);
    }
    match Container::read(&other, progress) {
        Err(Cause::UnknownFormat) => Err(Cause::Header("this is not a TIFF".to_owned())),
        read => read,
    }
    .at(&other)
}
