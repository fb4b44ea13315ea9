use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;
use voxcarve_io::{LabelFile, Scan};
use voxcarve_volume::{Encoding, Grid, Progress, Scaling, Texels, Volume};

use crate::{
    Abandoned, Bricks, Error, Journal, LastSave, LayerNotes, Notes, Plane, Recovered, find, list,
};

const LABELS: Plane = Plane::Labels(0);
const DIMS: [usize; 3] = [37, 20, 18];

fn grid() -> Grid {
    Grid::with_spacing(DIMS, [1.0; 3]).unwrap()
}

fn volume(texels: &Texels) -> Volume {
    Volume::new(grid(), Encoding::U16, Scaling::IDENTITY, texels.clone()).unwrap()
}

fn ramp() -> Scan {
    Scan::from_volume(&Volume::from_fn(grid(), Encoding::U16, |[x, y, z]| (x + y + z) as f64))
}

fn labels_of(recovered: &Recovered) -> &Volume {
    let (_, layer) = recovered.labels[0].voxels.as_ref().unwrap();
    layer
}

/// A viewer without a window: plain arrays, and the journal that follows them.
struct Document {
    folder: TempDir,
    scan: Scan,
    journal: Option<Journal>,
    voxels: Texels,
    labels: Texels,
}

impl Document {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("scan.nii");
        ramp().save(&path, &[], &Progress::default()).unwrap();
        let scan = Scan::open(path, &Progress::default()).unwrap();
        let journal = Some(Journal::start(&folder.path().join("state"), &scan));
        let voxels = scan.frame_texels(0);
        let labels = vec![0_u16; grid().voxel_count()].into();
        Self { folder, scan, journal, voxels, labels }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn journal(&self) -> &Journal {
        self.journal.as_ref().unwrap()
    }

    /// Fills bricks with noise, which compression leaves as it is, and returns its bytes.
    fn edit(&mut self, plane: Plane, bricks: &[u32], seed: u64) -> Vec<u8> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut all = Vec::new();
        let target = if plane == LABELS { &mut self.labels } else { &mut self.voxels };
        for &brick in bricks {
            let bounds = grid().bricks().bounds(brick);
            let noise: Vec<u16> = bounds.voxels().map(|_| random.u16(..)).collect();
            target.write_box(DIMS, &bounds, Texels::from(noise.clone()).as_bytes());
            all.extend(noise);
        }
        let texels = Texels::from(all);
        let bytes = texels.as_bytes().to_vec();
        self.journal().record(vec![Bricks { plane, bricks: bricks.into(), texels }]);
        bytes
    }

    fn save_scan(&self, name: &str) {
        let edited = [(0, volume(&self.voxels))];
        let saved = self.scan.save(self.path(name), &edited, &Progress::default()).unwrap();
        self.journal().mark().scan_saved(&saved);
    }

    fn save_labels(&self) {
        let file = LabelFile::new(self.scan.header());
        let layer = volume(&self.labels);
        let saved = file.save(self.path("labels.nii"), &layer, &Progress::default()).unwrap();
        self.journal().mark().labels_saved(0, Some(LastSave::of(&saved)));
    }

    fn files(&self) -> Vec<PathBuf> {
        if let Some(journal) = &self.journal {
            journal.flush();
        }
        let entries = fs::read_dir(self.path("state")).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    }

    fn crash_and_recover(&mut self, name: &str) -> Result<(Texels, Recovered), Error> {
        self.journal = None;
        let scan = Scan::open(self.path(name), &Progress::default()).unwrap();
        let found = find(&self.path("state"), &scan);
        assert_eq!(found.len(), 1);
        let mut recovered = found[0].recover(&scan, &Progress::default())?;
        let frame = recovered.frames.pop().map_or_else(|| scan.frame(0), |(_, volume)| volume);
        Ok((frame.into_texels(), recovered))
    }
}

#[test]
fn random_gestures_and_saves_are_recovered() {
    for seed in 0..12 {
        let mut document = Document::new();
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..random.usize(..120) {
            let bricks: Vec<u32> = (0..12).filter(|_| random.bool()).collect();
            match random.u8(..60) {
                0 => document.save_scan("scan.nii"),
                1 => document.save_scan("copy.hdr"),
                2 => document.save_labels(),
                3..20 => drop(document.edit(LABELS, &bricks, random.u64(..))),
                _ => drop(document.edit(Plane::Frame(0), &bricks, random.u64(..))),
            }
        }
        document.edit(LABELS, &[3], seed);
        let (voxels, recovered) = document.crash_and_recover("scan.nii").unwrap();
        assert!(voxels == document.voxels, "seed {seed}");
        assert!(*labels_of(&recovered).texels() == document.labels, "seed {seed}");
        assert!(recovered.warnings.is_empty(), "{:?}", recovered.warnings);
        assert!(
            fs::metadata(&document.files()[0]).unwrap().len() < 5 << 18,
            "the file is compacted"
        );
    }
}

#[test]
fn what_a_later_gesture_replaces_is_gone_from_the_file() {
    let mut document = Document::new();
    let face = document.edit(Plane::Frame(0), &[0, 1], 1);
    let holds = |document: &Document, part: &[u8]| {
        fs::read(&document.files()[0]).unwrap().windows(part.len()).any(|bytes| bytes == part)
    };
    let erased = &face[100..116];
    let kept = &face[9000..9016];
    assert!(holds(&document, erased));
    document.edit(Plane::Frame(0), &[0], 2);
    assert!(!holds(&document, erased));
    assert!(holds(&document, kept));
}

#[test]
fn a_save_and_a_clean_exit_leave_nothing() {
    let mut document = Document::new();
    assert_eq!(document.files().len(), 0);
    document.edit(Plane::Frame(0), &[0], 1);
    document.save_scan("scan.nii");
    assert_eq!(document.files().len(), 0);
    document.edit(Plane::Frame(0), &[0], 2);
    assert_eq!(document.files().len(), 1);
    document.journal.take().unwrap().close();
    assert_eq!(document.files().len(), 0);
}

#[test]
fn notes_outlast_saves_and_go_when_they_are_empty() {
    let label_names = Some("1 0 0 0 1 1 1 \"Körper\"".into());
    let layer = LayerNotes { number: 4, name: Some("Organs".into()), is_hidden: true, label_names };
    let notes =
        Notes { layers: vec![layer], active: Some(4), reference: None, clears_header: true };
    let mut document = Document::new();
    document.journal().note(&notes);
    document.journal().note(&Notes::default());
    assert_eq!(document.files().len(), 0);
    document.journal().note(&notes);
    document.save_scan("scan.nii");
    document.save_labels();
    assert_eq!(document.crash_and_recover("scan.nii").unwrap().1.notes, notes);
}

#[test]
fn an_undo_after_saving_over_the_input_is_recovered() {
    let mut document = Document::new();
    document.edit(Plane::Frame(0), &[4], 1);
    document.save_scan("scan.nii");
    let original = document.scan.frame_texels(0);
    let texels = original.read_box(DIMS, &grid().bricks().bounds(4));
    document.journal().record(vec![Bricks { plane: Plane::Frame(0), bricks: vec![4], texels }]);
    assert!(document.crash_and_recover("scan.nii").unwrap().0 == original);
}

#[test]
fn a_gesture_made_during_a_save_outlives_it_under_either_name() {
    let mut document = Document::new();
    document.edit(Plane::Frame(0), &[0], 1);
    let mark = document.journal().mark();
    let snapshot = [(0, volume(&document.voxels))];
    document.edit(Plane::Frame(0), &[1], 2);
    let saved = document.scan.save(document.path("out.hdr"), &snapshot, &Progress::default());
    mark.scan_saved(&saved.unwrap());
    for name in ["scan.nii", "out.img"] {
        assert!(document.crash_and_recover(name).unwrap().0 == document.voxels, "{name}");
    }
}

#[test]
fn a_torn_record_gives_the_gesture_before_it() {
    let mut document = Document::new();
    document.edit(Plane::Frame(0), &[0, 11], 1);
    let path = document.files().remove(0);
    let before = document.voxels.clone();
    let whole = fs::read(&path).unwrap();
    document.edit(Plane::Frame(0), &[5, 11], 2);
    document.journal = None;
    let record = fs::read(&path).unwrap().split_off(whole.len());
    let zeros = vec![0; record.len()];
    for torn in (1..record.len()).step_by(7).map(|length| &record[..length]).chain([&zeros[..]]) {
        fs::write(&path, [&whole, torn].concat()).unwrap();
        let (voxels, recovered) = document.crash_and_recover("scan.nii").unwrap();
        assert!(voxels == before && recovered.warnings[0].contains("last edit"), "{}", torn.len());
    }
}

#[test]
fn damage_costs_only_the_bricks_that_it_hits() {
    let mut document = Document::new();
    document.edit(Plane::Frame(0), &[0], 1);
    document.edit(Plane::Frame(0), &[0], 2);
    let expected = document.voxels.clone();
    document.edit(Plane::Frame(0), &[0, 11], 2);
    let path = document.files().remove(0);
    document.journal = None;
    fs::write(&path, fs::read(&path).unwrap().split_last().unwrap().1).unwrap();
    let (voxels, recovered) = document.crash_and_recover("scan.nii").unwrap();
    assert!(voxels == expected && recovered.warnings[0].contains("1 of its 2"));
}

#[test]
fn a_changed_file_is_refused_but_labels_survive_it() {
    for has_labels in [false, true] {
        let mut document = Document::new();
        document.edit(Plane::Frame(0), &[0], 1);
        if has_labels {
            document.edit(LABELS, &[2], 2);
        }
        let other = [(0, Volume::from_fn(grid(), Encoding::U16, |_| 7.0))];
        document.scan.save(document.path("scan.nii"), &other, &Progress::default()).unwrap();
        let message = match document.crash_and_recover("scan.nii") {
            Ok((voxels, mut recovered)) => {
                assert!(has_labels && voxels == *other[0].1.texels());
                assert!(*labels_of(&recovered).texels() == document.labels);
                recovered.warnings.remove(0)
            }
            Err(error) if !has_labels => error.to_string(),
            Err(error) => panic!("{error}"),
        };
        assert!(message.contains("scan.nii has changed since"), "{message}");
    }
}

#[test]
fn two_viewers_keep_apart_and_only_the_dead_one_is_offered() {
    let mut document = Document::new();
    let state = document.path("state");
    document.edit(Plane::Frame(0), &[0], 1);
    let first = document.journal.replace(Journal::start(&state, &document.scan)).unwrap();
    document.edit(Plane::Frame(0), &[1], 2);
    assert!(first.flush());
    assert_eq!(document.files().len(), 2);
    assert!(find(&state, &document.scan).is_empty());
    drop(first);
    assert!(find(&state, &ramp()).is_empty(), "it is not the demo's");
    let mut offered = find(&state, &document.scan);
    assert_eq!(offered.len(), 1);
    assert!(find(&state, &document.scan).is_empty(), "it is offered only once");
    offered.remove(0).discard().unwrap();
    assert_eq!(document.files().len(), 1);
}

#[test]
fn an_unwritable_folder_is_reported_once_and_loses_nothing() {
    let mut document = Document::new();
    fs::write(document.path("state"), "in the way").unwrap();
    for (brick, is_reported) in [(0, true), (1, false)] {
        document.edit(Plane::Frame(0), &[brick], 1);
        assert!(!document.journal().flush());
        assert_eq!(document.journal().take_error().is_some(), is_reported);
    }
    let read_back = document.journal().read_back(&Progress::default()).unwrap();
    assert!(*read_back.frames[0].1.texels() == document.voxels);
    fs::remove_file(document.path("state")).unwrap();
    document.edit(Plane::Frame(0), &[2], 1);
    assert!(document.crash_and_recover("scan.nii").unwrap().0 == document.voxels);
}

#[test]
fn bricks_that_do_not_fit_are_an_error() {
    let document = Document::new();
    for (plane, brick) in [(Plane::Frame(1), 11), (LABELS, 12), (LABELS, 0)] {
        let texels = vec![0_u16; 40].into();
        document.journal().record(vec![Bricks { plane, bricks: vec![brick], texels }]);
        document.journal().flush();
        assert!(matches!(document.journal().take_error(), Some(Error::DoesNotFit)));
    }
}

#[cfg(unix)]
#[test]
fn only_the_user_can_read_it() {
    use std::os::unix::fs::PermissionsExt;
    let mut document = Document::new();
    document.edit(Plane::Frame(0), &[0], 1);
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([document.files().remove(0), document.path("state")].map(mode), [0o600, 0o700]);
}

/// The fixture set the last brick to 5 and then to 500, painted it with label 3, named that
/// label and cleared the header.
#[test]
fn version_1_opens() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.journal"), include_bytes!("../fixtures/v1.journal")).unwrap();
    let recovered = find(folder.path(), &ramp())[0].recover(&ramp(), &Progress::default()).unwrap();
    let at =
        |volume: &Volume| [[31, 19, 17], [36, 19, 17]].map(|voxel| volume.value(voxel).unwrap());
    assert_eq!(at(&recovered.frames[0].1), [67.0, 500.0]);
    assert_eq!(at(labels_of(&recovered)), [0.0, 3.0]);
    assert!(recovered.notes.clears_header);
    let label_names = &recovered.labels[0].notes.label_names;
    assert_eq!(label_names.as_deref(), Some("3 255 0 0 1 1 1 \"Liver\"\n"));
}

/// The fixture names files in another folder: a scan that was given a voxel size, and two label
/// layers that were matched by index. It set the last voxel to 500, painted that voxel with label
/// 70000 in the second layer, and painted the voxel before it in a new layer.
#[test]
fn version_2_opens() {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("a.journal", include_bytes!("../fixtures/v2.journal"));
    write("scan.nrrd", include_bytes!("../fixtures/v2-scan.nrrd"));
    write("labels.seg.nrrd", include_bytes!("../fixtures/v2-labels.seg.nrrd"));
    let progress = &Progress::default();
    let options = list(folder.path())[0].scan_options();
    assert_eq!(options.voxel_size_mm, Some([2.0, 2.0, 3.0]));
    let scan = Scan::open_with(&folder.path().join("scan.nrrd"), options, progress).unwrap();
    let recovered = find(folder.path(), &scan)[0].recover(&scan, progress).unwrap();
    assert!(recovered.warnings.is_empty(), "{:?}", recovered.warnings);

    let at = |volume: &Volume| [0, 1, 16, 17].map(|x| volume.value([x, 0, 0]).unwrap());
    assert_eq!(at(&recovered.frames[0].1), [0.0, 1.0, 16.0, 500.0]);
    let numbers = Vec::from_iter(recovered.labels.iter().map(|layer| {
        let (file, codes) = layer.voxels.as_ref().unwrap();
        at(codes).map(|code| file.numbers().number(code as u16))
    }));
    assert_eq!(numbers, [[3, 0, 0, 0], [0, 70_000, 0, 70_000], [0, 0, 5, 0]]);

    let Notes { layers, active, reference, clears_header } = recovered.notes;
    assert_eq!((active, reference, clears_header), (Some(1), Some(2), true));
    let shown = Vec::from_iter(layers.iter().map(|layer| (layer.name.as_deref(), layer.is_hidden)));
    assert_eq!(shown, [(Some("Organs"), true), (Some("Atlas"), false), (Some("New"), false)]);
    assert!(layers[2].label_names.as_ref().unwrap().contains("\"Aorta\""));
}

#[test]
fn work_is_found_by_contents_after_its_folder_has_moved() {
    for reopened in ["scan.nii", "out/edited.nii"] {
        let mut document = Document::new();
        fs::create_dir(document.path("out")).unwrap();
        document.edit(Plane::Frame(0), &[0], 1);
        document.edit(LABELS, &[1], 2);
        document.save_scan("out/edited.nii");
        document.save_labels();
        document.edit(Plane::Frame(0), &[2], 3);
        document.journal = None;
        fs::create_dir(document.path("moved")).unwrap();
        for name in ["scan.nii", "labels.nii", "out"] {
            fs::rename(document.path(name), document.path("moved").join(name)).unwrap();
        }
        let (voxels, recovered) = document.crash_and_recover(&format!("moved/{reopened}")).unwrap();
        assert!(voxels == document.voxels, "{reopened}");
        assert!(*labels_of(&recovered).texels() == document.labels, "{reopened}");
    }
}

#[test]
fn another_scan_of_the_same_size_is_not_offered_the_work() {
    let mut document = Document::new();
    document.edit(Plane::Frame(0), &[0], 1);
    document.journal = None;
    let path = document.path("other.nii");
    document.scan.save(&path, &[(0, volume(&document.voxels))], &Progress::default()).unwrap();
    let other = Scan::open(path, &Progress::default()).unwrap();
    assert!(find(&document.path("state"), &other).is_empty());
}

#[test]
fn the_list_has_damaged_journals_and_none_that_is_in_use() {
    let mut document = Document::new();
    document.edit(Plane::Frame(0), &[0], 1);
    assert!(document.journal().flush());
    let state = document.path("state");
    fs::write(state.join("damaged.journal"), "VOX").unwrap();
    assert_eq!(Vec::from_iter(list(&state).iter().map(Abandoned::is_readable)), [false]);
    document.journal = None;
    let listed = list(&state);
    assert!(listed.iter().any(|journal| journal.scan() == Some(&document.path("scan.nii"))));
    listed.into_iter().for_each(|journal| journal.discard().unwrap());
    assert_eq!(document.files().len(), 0);
}

#[test]
fn version_1_names_the_file_of_its_one_label_layer() {
    let json = r#"{"opened": null, "dims": [1, 1, 1], "scan": null,
                   "labels": {"name": "seg.nii", "checksum": 7}}"#;
    let preamble = crate::preamble::Preamble::from_json(json.as_bytes()).unwrap();
    assert_eq!(preamble.label_layers[&0].name.path(), "seg.nii");
}
