//! The three folders of a review, and the cases that are in them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use voxcarve_io::{
    copy_name, header_path, holds_layers, is_dicom_image, is_savable_name, is_segmentation_file,
    is_tiff_name, overwrites, resolved_files, scan_name, scan_stem,
};
use walkdir::{DirEntry, WalkDir};

use super::pairing::{Pair, Pairing, is_named_as_labels, pair};
use crate::settings::ReviewFolders;

/// Where, in the folder of results, a scan goes if its values were edited too.
const EDITED_SCANS: &str = "edited_scans";

/// Folders of a BIDS data set that hold none of its scans.
const NOT_SCANS: [&str; 2] = ["derivatives", "sourcedata"];

/// A label file to review, and its scan.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// The path of the labels within their folder, which no other case has.
    pub name: String,
    /// The path of the scan within its folder.
    pub scan_name: String,
    pub scan: PathBuf,
    pub labels: PathBuf,
    pub scan_out: PathBuf,
    pub labels_out: PathBuf,
    /// The voxel size to use if the scan states none.
    pub voxel_size_mm: Option<[f64; 3]>,
}

impl Case {
    /// Whether a file holds this case's labels, as they were given or as they were saved.
    pub fn owns(&self, file: &Path) -> bool {
        overwrites(file, &self.labels) || overwrites(file, &self.labels_out)
    }
}

pub(super) struct Listing {
    pub cases: Vec<Case>,
    pub unpaired: Vec<String>,
    /// Every scan and label file that was found, by a name free of links.
    pub inputs: BTreeSet<PathBuf>,
}

impl ReviewFolders {
    /// Pairs the files, and makes the folder of results once it is sure that none replaces an input.
    pub(super) fn list(&self) -> Result<Listing> {
        let scans_folder = resolve(&self.scans)?;
        let labels_folder = resolve(&self.labels)?;
        let out = resolve(&self.out).ok();
        ensure!(
            out.as_ref().is_none_or(|out| ![&scans_folder, &labels_folder].contains(&out)),
            "{}: results need a folder of their own, as inputs are never overwritten",
            self.out.display()
        );
        let mut scans = files_in(&scans_folder, &[Some(&labels_folder), out.as_ref()])?;
        let mut labels = files_in(&labels_folder, &[Some(&scans_folder), out.as_ref()])?;
        scans = as_series(&scans_folder, scans);
        scans.retain(|file| !holds_layers(file));
        if scans_folder == labels_folder {
            scans.retain(|file| !is_named_as_labels(file));
            labels.retain(|file| is_named_as_labels(file));
        }
        ensure!(!scans.is_empty(), "{} holds no scans", self.scans.display());
        ensure!(!labels.is_empty(), "{} holds no label files", self.labels.display());
        let Pairing { pairs, unpaired } = pair(&as_tiff_stacks(&scans, &labels), &labels);
        ensure!(
            !pairs.is_empty(),
            "no label file pairs with a scan by its name; the first scan is {}, and {}",
            scans[0].display(),
            unpaired[0]
        );
        let cases: Vec<_> = pairs.iter().map(|pair| self.case(pair)).collect();
        let scans = scans.iter().map(|file| scans_folder.join(file));
        let labels = labels.iter().map(|file| labels_folder.join(file));
        let inputs = scans.chain(labels).flat_map(resolved_files).collect();
        check_spares_inputs(&cases, &inputs)?;
        std::fs::create_dir_all(&self.out).with_context(|| self.out.display().to_string())?;
        Ok(Listing { cases, unpaired, inputs })
    }

    fn case(&self, Pair { scan, labels }: &Pair) -> Case {
        // The result for a DICOM SEG is a `.seg.nrrd`. A DICOM SEG needs a DICOM scan, and an
        // edited scan is saved in another format.
        let given = self.labels.join(labels);
        let labels_name = match is_segmentation_file(&given) && !is_savable_name(&given) {
            true => PathBuf::from(scan_name(&given)).with_added_extension("seg.nrrd"),
            false => copy_name(&given),
        };
        Case {
            name: name_of(labels),
            scan_name: name_of(scan),
            scan: self.scans.join(scan),
            labels: self.labels.join(labels),
            scan_out: self
                .out
                .join(EDITED_SCANS)
                .join(scan)
                .with_file_name(copy_name(&self.scans.join(scan))),
            labels_out: self.out.join(labels).with_file_name(labels_name),
            voxel_size_mm: None,
        }
    }
}

/// A path as text that is the same on every system. Bytes that are not UTF-8 are spelled `%fc`.
fn name_of(path: &Path) -> String {
    let mut name = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        name += &chunk.valid().replace(std::path::MAIN_SEPARATOR, "/");
        name.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02x}")));
    }
    name
}

fn check_spares_inputs(cases: &[Case], inputs: &BTreeSet<PathBuf>) -> Result<()> {
    for out in cases.iter().flat_map(|case| [&case.labels_out, &case.scan_out]) {
        if let Some(input) = resolved_files(out).iter().find(|file| inputs.contains(*file)) {
            bail!("{} would replace the input {}", out.display(), input.display());
        }
    }
    Ok(())
}

fn resolve(folder: &Path) -> Result<PathBuf> {
    let resolved = folder.canonicalize().with_context(|| folder.display().to_string())?;
    ensure!(resolved.is_dir(), "{} is not a folder", folder.display());
    Ok(resolved)
}

/// The volumes in a folder and below it, by their paths within it, but for those in `other_folders`.
fn files_in(folder: &Path, other_folders: &[Option<&PathBuf>]) -> Result<Vec<PathBuf>> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_other = other_folders.iter().flatten().any(|other| *other == entry.path());
        entry.depth() == 0 || !(name.starts_with('.') || NOT_SCANS.contains(&&*name) || is_other)
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_wanted) {
        let path = match entry {
            Ok(entry) => entry.into_path(),
            // A link whose file is not there is a case that says so when it is opened.
            Err(error) if error.path().is_some_and(Path::is_symlink) => {
                error.path().unwrap_or(folder).to_owned()
            }
            Err(error) => return Err(error.into()),
        };
        // A pair of files is listed by its header.
        let is_volume = scan_stem(&path).is_some() || is_dicom_image(&path);
        if is_volume && !path.is_dir() && header_path(&path) == path {
            files.push(path.strip_prefix(folder)?.to_owned());
        }
    }
    alphanumeric_sort::sort_path_slice(&mut files);
    Ok(files)
}

/// The same scans, with the DICOM slices of each subfolder given as that folder.
fn as_series(folder: &Path, scans: Vec<PathBuf>) -> Vec<PathBuf> {
    let series_of = |scan: PathBuf| match scan.parent().filter(|it| it.file_name().is_some()) {
        Some(series) if is_dicom_image(&folder.join(&scan)) => series.to_owned(),
        _ => scan,
    };
    without_repeats(scans.into_iter().map(series_of))
}

/// The same scans, with the TIFFs of a subfolder given as that folder if they are several and none
/// has labels of its own. Only the labels tell a folder of slices from a folder of stacks.
fn as_tiff_stacks(scans: &[PathBuf], labels: &[PathBuf]) -> Vec<PathBuf> {
    let subfolder_of = |scan: &Path| {
        let folder = scan.parent().filter(|it| it.file_name().is_some() && is_tiff_name(scan));
        folder.map(Path::to_owned)
    };
    let mut tiff_counts = BTreeMap::<PathBuf, usize>::new();
    for folder in scans.iter().filter_map(|scan| subfolder_of(scan)) {
        *tiff_counts.entry(folder).or_default() += 1;
    }
    if tiff_counts.is_empty() {
        return without_repeats(scans.iter().cloned());
    }
    for folder in pair(scans, labels).pairs.iter().filter_map(|pair| subfolder_of(&pair.scan)) {
        tiff_counts.remove(&folder);
    }
    let holds_slices = |folder: &PathBuf| tiff_counts.get(folder).is_some_and(|&count| count > 1);
    let stack_of = |scan: &PathBuf| subfolder_of(scan).filter(holds_slices).unwrap_or(scan.clone());
    without_repeats(scans.iter().map(stack_of))
}

fn without_repeats(scans: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = BTreeSet::new();
    scans.filter(|scan| seen.insert(scan.clone())).collect()
}
