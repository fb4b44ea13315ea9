//! File names in the Brain Imaging Data Structure, such as `sub-01_ses-2_T1w`: entities, which
//! are a key and a value, and then a suffix.

use std::collections::BTreeMap;

/// Entities that say what was made from a scan, and not which scan it was.
const OF_DERIVATIVES: [&str; 6] = ["desc", "label", "seg", "atlas", "hemi", "space"];

/// Values of `space` that mean a scan's own.
const NATIVE_SPACES: [&str; 4] = ["orig", "individual", "scanner", "anat"];

/// The suffixes of the scans that are most often labelled.
const MODALITIES: [&str; 12] =
    ["t1w", "t2w", "flair", "pdw", "t2starw", "angio", "unit1", "dwi", "bold", "asl", "pet", "ct"];

/// Labels that name no modality are in the space of the T1, by custom.
const USUAL_MODALITY: &str = "t1w";

pub(super) struct BidsName {
    entities: BTreeMap<String, String>,
    /// The parts that are no entity. A scan has one, its suffix.
    words: Vec<String>,
}

/// How well a scan fits some labels. The greater is the better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    shared_entities: usize,
    is_usual_modality: bool,
}

impl BidsName {
    /// `stem` is in small letters. `None` unless it names a subject.
    pub fn parse(stem: &str) -> Option<Self> {
        let mut name = Self { entities: BTreeMap::new(), words: Vec::new() };
        for part in stem.split('_') {
            match part.split_once('-') {
                Some((key, value)) => {
                    name.entities.insert(key.into(), value.into());
                }
                None => name.words.push(part.into()),
            }
        }
        name.entities.contains_key("sub").then_some(name)
    }

    /// `None` if these labels cannot have been made from that scan.
    pub fn rank_as_source(&self, scan: &Self) -> Option<Rank> {
        let suffix = scan.words.last()?.as_str();
        let agrees = |key: &String| scan.entities.get(key) == self.entities.get(key);
        let of_source = |key: &&String| !OF_DERIVATIVES.contains(&key.as_str());
        let mut modalities = self.words.iter().filter(|word| MODALITIES.contains(&word.as_str()));
        let fits = self.entities.keys().filter(of_source).all(agrees)
            && modalities.all(|modality| modality == suffix)
            && self.space_on(suffix) == scan.space_on(suffix);
        fits.then(|| Rank {
            shared_entities: self.entities.keys().filter(|key| agrees(key)).count(),
            is_usual_modality: suffix == USUAL_MODALITY,
        })
    }

    /// Its `space` entity, unless that means the native space of a scan with this suffix.
    fn space_on(&self, suffix: &str) -> Option<&str> {
        let space = self.entities.get("space")?.as_str();
        (space != suffix && !NATIVE_SPACES.contains(&space)).then_some(space)
    }
}
