//! The labels of a file that get a mesh, in whichever layer they are.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use voxcarve_io::ReadOptions;
use voxcarve_mesh::{MeshError, Mesher, Surface, label_suffix};

use crate::commands::label_file::{names_of, note_unread_names, open_layers};

/// The layers of a label file.
pub(super) struct LabelLayers(Vec<Layer>);

struct Layer {
    /// Its place in the file, if that has several.
    index: Option<usize>,
    mesher: Mesher,
    names: BTreeMap<u32, String>,
}

/// One label of one layer.
#[derive(Clone, Copy)]
pub(super) struct Segment<'a> {
    layer: &'a Layer,
    number: u32,
}

impl LabelLayers {
    /// Every layer, or only one.
    pub fn open(
        file: &Path,
        options: ReadOptions,
        only: Option<usize>,
        names: Names,
    ) -> Result<Self> {
        let mut opened = open_layers(file, options)?;
        let last = opened.len() - 1;
        if let Some(only) = only {
            let file = file.display();
            ensure!(only <= last, "{file}: there is no layer {only}; the last is {last}");
        }
        if names == Names::Optional {
            note_unread_names(&opened[0]);
        } else if let Some(unread) = opened[0].names_file.take_if(|beside| beside.is_err()) {
            unread?;
        }
        let mut layers = Vec::new();
        for (index, labels) in opened.into_iter().enumerate() {
            if only.is_none_or(|only| only == index) {
                let names = names_of(&labels);
                let numbers = labels.numbers().clone();
                let mesher = Mesher::with_numbers(labels.layer, numbers);
                layers.push(Layer { index: (last > 0).then_some(index), mesher, names });
            }
        }
        Ok(Self(layers))
    }

    /// Every label but 0 that has voxels.
    pub fn all(&self) -> Vec<Segment<'_>> {
        let mut segments = Vec::new();
        for layer in &self.0 {
            let numbers = layer.mesher.labels().into_iter();
            segments.extend(numbers.map(|number| Segment { layer, number }));
        }
        segments
    }

    /// The segments with these numbers. A number with no voxels is probably a typo, so it fails.
    pub fn numbered(&self, numbers: &[u32]) -> Result<Vec<Segment<'_>>, MeshError> {
        let numbers = BTreeSet::from_iter(numbers.iter().copied());
        let mut segments = self.all();
        if numbers.contains(&0) {
            segments.insert(0, Segment { layer: &self.0[0], number: 0 });
        }
        segments.retain(|segment| numbers.contains(&segment.number));
        let is_missing = |number: &u32| segments.iter().all(|segment| segment.number != *number);
        match numbers.into_iter().find(is_missing) {
            Some(missing) => Err(MeshError::Empty(Surface::Label(missing))),
            None => Ok(segments),
        }
    }
}

/// Whether the labels' names go into the names of files.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Names {
    Needed,
    Optional,
}

impl Segment<'_> {
    pub fn mesher(&self) -> &Mesher {
        &self.layer.mesher
    }

    pub fn surface(&self) -> Surface {
        Surface::Label(self.number)
    }

    /// What follows the stem in the name of its file.
    pub fn suffix(&self) -> String {
        let layer = self.layer.index.map(|index| format!("_layer{index}")).unwrap_or_default();
        layer + &label_suffix(self.number, self.layer.names.get(&self.number).map(String::as_str))
    }
}

impl fmt::Display for Segment<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "label {}", self.number)?;
        self.layer.index.map_or(Ok(()), |index| write!(out, " of layer {index}"))
    }
}
