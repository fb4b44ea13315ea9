//! DICOM SEG files. `tests/readers/test_dicom_seg.py` has the cases that highdicom can write.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use voxcarve_io::{
    LabelFile, LabelFit, LabelStyle, LabelTable, LabelsToSave, ReadOptions, Saved, Scan, codes_in,
    save_label_layers,
};
use voxcarve_volume::{Progress, Volume};

use super::dicom::files::{Elements, PIXELS};
use super::nrrd::damaged::damage;
use super::nrrd::open;
use crate::support::{Scratch, shared};

const SEEDS: u64 = 200;
const SLICES: usize = 4;
const STUDY_UID: u32 = 0x0020_000D;

type Layers = Vec<(LabelFile, Vec<u16>)>;

fn series(scratch: &Scratch) -> Scan {
    fs::create_dir(scratch.path("ct")).unwrap();
    for index in 0..SLICES {
        let slice = Elements::slice(1, index).with(STUDY_UID, "UI", "2.25.7");
        scratch.write(format!("ct/{index}"), slice.file());
    }
    open(&scratch.path("ct"))
}

fn layers_in(path: &Path, scan: &Scan) -> voxcarve_io::Result<Layers> {
    LabelFile::open_layers(path, scan.header(), LabelFit::AsTheyLie, &Progress::default())
}

fn save(
    path: &Path,
    scan: &Scan,
    layers: &Layers,
    names: &LabelTable,
) -> voxcarve_io::Result<Saved> {
    let volume = |(_, codes): &(_, Vec<u16>)| Volume::from_labels(*scan.grid(), codes.clone());
    let volumes = Vec::from_iter(layers.iter().map(|layer| volume(layer).unwrap()));
    let to_save = layers.iter().zip(&volumes);
    let to_save = to_save.map(|((file, _), voxels)| LabelsToSave { file, voxels, names });
    save_label_layers(path, scan.header(), &Vec::from_iter(to_save), &Progress::default())
}

/// Three layers, of which the second is empty. The others would fit in one, and both have label 9.
fn new_layers(scan: &Scan) -> Layers {
    let layer = |labels: &[(usize, u16)]| {
        let mut codes = vec![0; SLICES * PIXELS];
        labels.iter().for_each(|&(voxel, label)| codes[voxel] = label);
        (LabelFile::new(scan.header()), codes)
    };
    vec![layer(&[(3, 9), (150, 9), (151, 300)]), layer(&[]), layer(&[(60, 9)])]
}

fn saved_example(scratch: &Scratch, scan: &Scan) -> PathBuf {
    let path = scratch.path("a.seg.dcm");
    save(&path, scan, &new_layers(scan), &LabelTable::default()).unwrap();
    path
}

fn codes_of(layers: &Layers) -> Vec<&[u16]> {
    layers.iter().map(|(_, codes)| codes.as_slice()).collect()
}

#[test]
fn a_saved_file_gives_back_its_layers_numbers_and_checksum() {
    let scratch = Scratch::new();
    let scan = series(&scratch);
    let path = scratch.path("a.seg.dcm");
    let saved = save(&path, &scan, &new_layers(&scan), &LabelTable::default()).unwrap();
    assert!(saved.notes()[0].contains("9 as 1, 9 as 2, 300 as 3"), "{:?}", saved.notes());
    let layers = layers_in(&path, &scan).unwrap();
    assert_eq!(codes_of(&layers), codes_of(&new_layers(&scan)));
    assert_eq!(layers[0].0.on_disk().unwrap().checksum(), saved.checksum());
    assert!(layers[0].0.notes().is_empty());

    // Without our private elements, the file is read like one from another program.
    let mut bytes = fs::read(&path).unwrap();
    let creator = bytes.windows(8).rposition(|name| name == b"VOXCARVE").unwrap();
    bytes[creator] = b'X';
    let layers = layers_in(&scratch.write("foreign", bytes), &scan).unwrap();
    let [codes] = codes_of(&layers)[..] else { panic!("{} layers", layers.len()) };
    assert_eq!([3, 150, 60, 151].map(|voxel| codes[voxel]), [1, 1, 2, 3]);
}

/// Without its private elements, the fixture would be one layer with labels 1 and 2, and the second
/// name would have a slash.
#[test]
fn the_private_elements_of_an_earlier_save_are_read() {
    let scratch = Scratch::new();
    let path = scratch.write("a.seg.dcm", include_bytes!("../../fixtures/layers.seg.dcm"));
    let layers =
        LabelFile::open_layers_alone(path, ReadOptions::default(), &Progress::default()).unwrap();
    let expected = [(0, 9, "Liver"), (7, 70_000, "Lésion \\ rim")];
    assert_eq!(layers.len(), expected.len());
    for ((file, codes), (voxel, number, name)) in layers.iter().zip(expected) {
        assert_eq!(file.numbers().number(codes[voxel]), number);
        assert_eq!(file.described_styles().style(codes[voxel]).name, name);
    }
}

#[test]
fn colours_survive_as_cielab() {
    let scratch = Scratch::new();
    let scan = series(&scratch);
    let mut names = LabelTable::default();
    let levels = [0, 1, 10, 128, 254, 255];
    for code in 0..216 {
        let rgb = [code % 6, code / 6 % 6, code / 36].map(|level| levels[level]);
        names.labels.insert(code as u16 + 1, LabelStyle::new("Colour", rgb));
    }
    let path = scratch.path("a.seg.dcm");
    save(&path, &scan, &new_layers(&scan).split_off(2), &names).unwrap();
    assert_eq!(layers_in(&path, &scan).unwrap()[0].0.described_styles(), names);
}

#[test]
fn a_file_with_no_segment_is_not_saved() {
    let scratch = Scratch::new();
    let scan = series(&scratch);
    let path = saved_example(&scratch, &scan);
    let before = fs::read(&path).unwrap();
    let empty = vec![new_layers(&scan).remove(1)];
    let message = save(&path, &scan, &empty, &LabelTable::default()).unwrap_err().to_string();
    assert!(message.contains("there is no label"), "{message}");
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn a_damaged_file_is_refused_or_saves_as_it_reads() {
    let scratch = Scratch::new();
    let scan = series(&scratch);
    let whole = fs::read(saved_example(&scratch, &scan)).unwrap();
    for length in (0..whole.len()).rev().step_by(13) {
        assert!(layers_in(&scratch.write("b.seg.dcm", &whole[..length]), &scan).is_err());
    }
    let mut opened = 0;
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let mut bytes = whole.clone();
        for _ in 0..random.u8(1..4) {
            // Overwrite bytes in place, since a change of length mostly just stops the parser.
            let at = random.usize(132..bytes.len());
            bytes[at] = random.choice([0, 1, 0xff, b'9', b'e', b'-', seed as u8]).unwrap();
        }
        if seed % 10 == 0 {
            damage(&mut bytes, &mut random);
        }
        let path = scratch.write("b.seg.dcm", bytes);
        let _ = Scan::open(&path, &Progress::default());
        let Ok(layers) = layers_in(&path, &scan) else { continue };
        if save(&path, &scan, &layers, &LabelTable::default()).is_ok() {
            opened += 1;
            assert_eq!(codes_of(&layers_in(&path, &scan).unwrap()), codes_of(&layers), "{seed}");
        }
    }
    assert!(opened > SEEDS / 10, "only {opened} opened");
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn the_samples_have_the_voxels_that_highdicom_finds_with_imports() {
    let folder = shared("imports/dicom-seg/liver");
    let scan = open(&folder.join("ct"));
    let layers = |name: &str| layers_in(&folder.join(name), &scan).unwrap();
    let counts = |layers: Layers| {
        let mut counts = Vec::new();
        for (_, codes) in &layers {
            let count = |label| (label, codes.iter().filter(|&&code| code == label).count());
            counts.extend(codes_in(codes).into_iter().filter(|&code| code > 0).map(count));
        }
        counts.sort();
        counts
    };
    assert_eq!(counts(layers("liver.dcm")), [(1, 107_098)]);
    assert!(codes_of(&layers("liver.dcm")) == codes_of(&layers("liver_seg.nrrd")));
    let expected = [(1, 9602), (2, 11_888), (3, 10_743), (4, 6693), (5, 4713)];
    assert_eq!(counts(layers("partial_overlaps.dcm")), expected);
}
