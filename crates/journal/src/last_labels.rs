//! The label layers as they were last saved, in the codes that a journal's bricks have.

use std::collections::BTreeMap;

use voxcarve_io::{LabelFile, LabelNumbers, Scan};
use voxcarve_volume::{Progress, try_zeros};

use crate::Error;
use crate::preamble::{LastSave, Preamble};

type Labels = (LabelFile, Vec<u16>);

pub(crate) struct LastLabels<'a> {
    preamble: &'a Preamble,
    scan: &'a Scan,
    /// Layers that were read along with another and have not been taken yet, by their file's
    /// checksum and their index in it.
    unclaimed: BTreeMap<(u32, usize), Labels>,
}

impl<'a> LastLabels<'a> {
    pub fn new(preamble: &'a Preamble, scan: &'a Scan) -> Self {
        Self { preamble, scan, unclaimed: BTreeMap::new() }
    }

    /// The layer with this number in the journal. It is empty if it had no file.
    pub fn take(&mut self, number: u32, progress: &Progress) -> Result<Labels, Error> {
        let (mut file, mut codes) = match self.preamble.label_layers.get(&number) {
            Some(save) => self.read(save, progress)?,
            None => {
                (LabelFile::new(self.scan.header()), try_zeros(self.scan.grid().voxel_count())?)
            }
        };
        let numbers = LabelNumbers::from_iter(self.preamble.label_numbers.iter().copied());
        numbers.recode(file.numbers(), &mut codes);
        file.set_numbers(numbers);
        Ok((file, codes))
    }

    fn read(&mut self, save: &LastSave, progress: &Progress) -> Result<Labels, Error> {
        let key = (save.checksum, save.layer);
        if let Some(labels) = self.unclaimed.remove(&key) {
            return Ok(labels);
        }
        let path = self.preamble.locate(save, self.scan);
        for (file, codes) in LabelFile::open_layers(&path, self.scan.header(), save.fit, progress)?
        {
            if save.matches(file.on_disk()) {
                self.unclaimed.insert((save.checksum, file.layer()), (file, codes));
            }
        }
        self.unclaimed.remove(&key).ok_or(Error::ChangedSince(path))
    }
}
