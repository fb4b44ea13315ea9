//! Which scan each label file belongs to, judged by names alone.
//!
//! Each rule in [`RULES`] is tried in turn, and the first that finds a scan decides. Labels that a
//! rule gives several scans get none, as a wrong partner is worse than a missing one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use voxcarve_io::{holds_layers, scan_name};

use super::bids::BidsName;

/// Last words that mark a file as labels.
const LABEL_WORDS: [&str; 12] = [
    "seg",
    "dseg",
    "segmentation",
    "label",
    "labels",
    "mask",
    "pred",
    "prediction",
    "gt",
    "roi",
    "aseg",
    "lesion",
];

/// nnU-Net numbers the channels of a case, and this is the first.
const FIRST_CHANNEL: &str = "_0000";

/// A file, by its path within the folder of scans or of labels.
struct Named<'a> {
    path: &'a Path,
    folder: &'a Path,
    /// In small letters, with no ending.
    stem: String,
    bids: Option<BidsName>,
}

impl<'a> Named<'a> {
    fn new(path: &'a Path) -> Self {
        let stem = scan_name(path).to_string_lossy().to_lowercase();
        let folder = path.parent().unwrap_or(path);
        Self { path, folder, bids: BidsName::parse(&stem), stem }
    }

    /// A scan's case, which is its name without the number of the first channel.
    fn case(&self) -> &str {
        self.stem.strip_suffix(FIRST_CHANNEL).unwrap_or(&self.stem)
    }

    /// The name of the first channel, if this is another channel of an nnU-Net case.
    fn first_channel(&self) -> Option<String> {
        let (case, channel) = self.stem.rsplit_once('_')?;
        let is_channel = channel.len() == 4 && channel.bytes().all(|digit| digit.is_ascii_digit());
        (is_channel && channel.starts_with("00")).then(|| format!("{case}{FIRST_CHANNEL}"))
    }

    /// What is left of a name that ends in one of [`LABEL_WORDS`].
    fn before_label_word(&self) -> Option<&str> {
        let (rest, word) = self.stem.rsplit_once(['_', '-', '.', ' ']).unwrap_or(("", &self.stem));
        LABEL_WORDS.contains(&word).then_some(rest)
    }
}

/// Whether a file's name marks it as labels, for a folder that holds scans too.
pub fn is_named_as_labels(path: &Path) -> bool {
    holds_layers(path) || Named::new(path).before_label_word().is_some()
}

type Rule = for<'s, 'a> fn(&Named, &'s [Named<'a>]) -> Vec<&'s Named<'a>>;

const RULES: [Rule; 5] = [same_name, same_case, name_and_label_word, bids_entities, own_folder];

fn same_name<'s, 'a>(labels: &Named, scans: &'s [Named<'a>]) -> Vec<&'s Named<'a>> {
    nearby(labels, scans.iter().filter(|scan| scan.stem == labels.stem))
}

fn same_case<'s, 'a>(labels: &Named, scans: &'s [Named<'a>]) -> Vec<&'s Named<'a>> {
    nearby(labels, scans.iter().filter(|scan| scan.case() == labels.stem))
}

fn name_and_label_word<'s, 'a>(labels: &Named, scans: &'s [Named<'a>]) -> Vec<&'s Named<'a>> {
    let Some(name) = labels.before_label_word() else { return Vec::new() };
    nearby(labels, scans.iter().filter(|scan| scan.stem == name || scan.case() == name))
}

fn bids_entities<'s, 'a>(labels: &Named, scans: &'s [Named<'a>]) -> Vec<&'s Named<'a>> {
    let Some(labels) = &labels.bids else { return Vec::new() };
    let rank = |scan: &Named| labels.rank_as_source(scan.bids.as_ref()?);
    let Some(best) = scans.iter().filter_map(rank).max() else { return Vec::new() };
    scans.iter().filter(|scan| rank(scan) == Some(best)).collect()
}

/// A folder for each case, as in `case_7/imaging.nii.gz` and `case_7/segmentation.nii.gz`.
fn own_folder<'s, 'a>(labels: &Named, scans: &'s [Named<'a>]) -> Vec<&'s Named<'a>> {
    let is_only_label_word = labels.before_label_word() == Some("");
    scans.iter().filter(|scan| is_only_label_word && scan.folder == labels.folder).collect()
}

/// Those in the same subfolder, or else those where one of the two is in none. The same name in
/// two different subfolders is two different cases.
fn nearby<'s, 'a>(
    labels: &Named,
    scans: impl Iterator<Item = &'s Named<'a>>,
) -> Vec<&'s Named<'a>> {
    let (beside, elsewhere): (Vec<_>, Vec<_>) =
        scans.partition(|scan| scan.folder == labels.folder);
    if !beside.is_empty() {
        return beside;
    }
    let is_at_top = |file: &Named| file.folder.as_os_str().is_empty();
    elsewhere.into_iter().filter(|scan| is_at_top(scan) || is_at_top(labels)).collect()
}

/// A label file and its scan, each by its path within its folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    pub scan: PathBuf,
    pub labels: PathBuf,
}

#[derive(Debug, Default)]
pub struct Pairing {
    /// In the order of the label files.
    pub pairs: Vec<Pair>,
    /// A sentence on each file that has no partner.
    pub unpaired: Vec<String>,
}

pub fn pair(scans: &[PathBuf], labels: &[PathBuf]) -> Pairing {
    let scans: Vec<_> = scans.iter().map(|path| Named::new(path)).collect();
    let mut pairing = Pairing::default();
    let mut used = BTreeSet::new();
    let mut first_channels = BTreeSet::new();
    for path in labels {
        let labels = Named::new(path);
        let found = RULES.iter().map(|rule| rule(&labels, &scans)).find(|found| !found.is_empty());
        match found.unwrap_or_default().as_slice() {
            [] => pairing.unpaired.push(format!("the labels {} have no scan", path.display())),
            [scan] => {
                used.insert(scan.path);
                if scan.case() != scan.stem && !labels.stem.starts_with(&scan.stem) {
                    first_channels.insert((scan.folder, scan.stem.clone()));
                }
                pairing.pairs.push(Pair { scan: scan.path.to_owned(), labels: path.clone() });
            }
            several => {
                let names: Vec<_> =
                    several.iter().map(|scan| scan.path.to_string_lossy()).collect();
                let names = names.join(" or ");
                pairing.unpaired.push(format!("the labels {} may be of {names}", path.display()));
            }
        }
    }
    for scan in &scans {
        let is_other_channel = (scan.first_channel())
            .is_some_and(|first| first_channels.contains(&(scan.folder, first)));
        if !used.contains(scan.path) && !is_other_channel {
            pairing.unpaired.push(format!("the scan {} has no labels", scan.path.display()));
        }
    }
    pairing
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Names are given without their ending. Returns `scan+labels` for each pair, and the rest.
    fn paired(scans: &[&str], labels: &[&str]) -> (Vec<String>, Vec<String>) {
        let paths = |names: &[&str]| -> Vec<PathBuf> {
            names.iter().map(|name| format!("{name}.nii.gz").into()).collect()
        };
        let Pairing { pairs, unpaired } = pair(&paths(scans), &paths(labels));
        let pairs = pairs.iter().map(|p| format!("{}+{}", p.scan.display(), p.labels.display()));
        let shorten = |text: String| text.replace(".nii.gz", "");
        (pairs.map(shorten).collect(), unpaired.into_iter().map(shorten).collect())
    }

    #[test]
    fn nnunet_labels_go_with_the_first_channel() {
        let scans = ["c_1_0000", "c_1_0001", "c_10_0000", "c_2_0000"];
        let (pairs, unpaired) = paired(&scans, &["c_1", "c_10", "c_3"]);
        assert_eq!(pairs, ["c_1_0000+c_1", "c_10_0000+c_10"]);
        assert_eq!(unpaired, ["the labels c_3 have no scan", "the scan c_2_0000 has no labels"]);
    }

    #[test]
    fn a_case_that_is_numbered_0000_is_no_channel() {
        let (pairs, unpaired) = paired(&["s_0000", "s_0001"], &["s_0000", "S_0001_seg"]);
        assert_eq!(pairs, ["s_0000+s_0000", "s_0001+S_0001_seg"]);
        assert!(unpaired.is_empty());
        let (_, unpaired) = paired(&["s_0000", "s_0001"], &["s_0000"]);
        assert_eq!(unpaired, ["the scan s_0001 has no labels"]);
    }

    #[test]
    fn bids_labels_go_with_the_scan_that_their_entities_name() {
        let scans = [
            "sub-1/ses-a/anat/sub-1_ses-a_T1w",
            "sub-1/ses-a/anat/sub-1_ses-a_FLAIR",
            "sub-1/ses-b/anat/sub-1_ses-b_T1w",
            "sub-10/anat/sub-10_T2w",
        ];
        let labels = [
            "sub-1_ses-a_FLAIR_label-lesion_seg",
            "sub-1_ses-a_desc-brain_mask",
            "sub-1_ses-b_space-T1w_dseg",
            "sub-1_ses-b_space-MNI152_dseg",
            "sub-1_dseg",
            "sub-10_dseg",
            "sub-10_T1w_dseg",
        ];
        let (pairs, unpaired) = paired(&scans, &labels);
        let expected = [(1, 0), (0, 1), (2, 2), (3, 5)];
        assert_eq!(pairs, expected.map(|(scan, of)| format!("{}+{}", scans[scan], labels[of])));
        assert_eq!(unpaired.len(), 3);
        assert!(unpaired[1].starts_with("the labels sub-1_dseg may be of"), "{unpaired:?}");
    }

    #[test]
    fn subfolders_keep_cases_apart() {
        let (pairs, unpaired) = paired(&["a/ct", "b/ct", "d/imaging"], &["a/ct", "c/ct", "d/seg"]);
        assert_eq!(pairs, ["a/ct+a/ct", "d/imaging+d/seg"]);
        assert_eq!(unpaired, ["the labels c/ct have no scan", "the scan b/ct has no labels"]);
    }
}
