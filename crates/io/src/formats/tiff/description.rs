//! What a first page says in words. It may have several descriptions, from different programs.

use super::entry::Directory;
use super::imagej::ImageJ;
use super::ome::Ome;
use super::shaped::Shaped;
use super::spacing::{Resolution, Spacing};
use super::tag;
use crate::error::Cause;

#[derive(Clone, Debug, Default)]
pub(super) struct Description {
    pub ome: Option<Ome>,
    pub imagej: Option<ImageJ>,
    pub shaped: Option<Shaped>,
    /// The descriptions of any other kind.
    pub remarks: Vec<Vec<u8>>,
}

impl Description {
    pub fn of(directory: &Directory) -> Result<Self, Cause> {
        let mut found = Self::default();
        for bytes in descriptions_in(directory) {
            if found.ome.is_none() && Ome::is_in(bytes) {
                found.ome = Some(Ome::parse(bytes)?);
            } else if let (None, Some(imagej)) = (&found.imagej, ImageJ::parse(bytes)) {
                found.imagej = Some(imagej);
            } else if let (None, Some(shaped)) = (&found.shaped, Shaped::parse(bytes)) {
                found.shaped = Some(shaped);
            } else {
                found.remarks.push(bytes.to_vec());
            }
        }
        Ok(found)
    }

    pub fn spacing(&self, resolution: &Resolution) -> Spacing {
        let in_ome = self.ome.as_ref().map_or([None; 3], Ome::sizes);
        let mut spacing = match &self.imagej {
            Some(imagej) => imagej.spacing(resolution),
            None => Spacing::stated(resolution.sizes()),
        };
        spacing.known = [0, 1, 2].map(|axis| in_ome[axis].or(spacing.known[axis]));
        spacing
    }

    pub fn time_step_s(&self) -> Option<f64> {
        let in_ome = self.ome.as_ref().and_then(Ome::time_step_s);
        in_ome.or_else(|| self.imagej.as_ref()?.time_step_s())
    }

    /// The remarks, and whatever ImageJ's and tifffile's descriptions say beyond the stack's
    /// arrangement.
    pub fn texts_besides_omes(&self) -> Vec<Vec<u8>> {
        let imagej = self.imagej.as_ref().map(ImageJ::text).filter(|text| !text.is_empty());
        let shaped = self.shaped.iter().filter(|shaped| shaped.has_text);
        let shaped = shaped.map(|shaped| shaped.bytes.clone());
        self.remarks.iter().cloned().chain(imagej).chain(shaped).collect()
    }

    pub fn without_text(&self) -> Self {
        let bare = |ome: &Ome| Some(Ome::bare(ome.axes().ok()?, self.time_step_s()));
        Self {
            ome: self.ome.as_ref().and_then(bare),
            imagej: self.imagej.as_ref().map(ImageJ::without_text),
            shaped: self.shaped.clone().filter(|shaped| !shaped.has_text),
            remarks: Vec::new(),
        }
    }
}

/// A page's descriptions, without the zeros that end them.
pub(super) fn descriptions_in(directory: &Directory) -> impl Iterator<Item = &[u8]> {
    let entries = directory.entries.iter().filter(|entry| entry.tag == tag::DESCRIPTION);
    entries.filter_map(|entry| {
        let last = entry.bytes.iter().rposition(|&byte| byte != 0)?;
        Some(&entry.bytes[..=last])
    })
}
