//! Looks up an element for one frame, alike in classic and enhanced files.

use dicom_core::Tag;

use super::super::DataSet;

#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub data_set: &'a DataSet,
    pub index: usize,
}

impl<'a> Frame<'a> {
    /// The frame's functional group if that has the element, and otherwise the file's own elements.
    fn holder(self, group: Tag, tag: Tag) -> &'a DataSet {
        let group = self.data_set.functional_group(self.index, group);
        group.filter(|group| group.bytes(tag).is_some()).unwrap_or(self.data_set)
    }

    pub fn text(self, group: Tag, tag: Tag) -> Option<String> {
        self.holder(group, tag).text(tag)
    }

    pub fn numbers(self, group: Tag, tag: Tag) -> Vec<f64> {
        self.holder(group, tag).numbers(tag)
    }

    pub fn number(self, group: Tag, tag: Tag) -> Option<f64> {
        self.holder(group, tag).number(tag)
    }

    pub fn array<const N: usize>(self, group: Tag, tag: Tag) -> Option<[f64; N]> {
        self.holder(group, tag).array(tag)
    }
}
