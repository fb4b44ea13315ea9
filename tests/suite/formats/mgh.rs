//! MGZ and MGH files.

use std::fs;

use fastrand::Rng;
use voxcarve_io::{LabelFile, Scan};
use voxcarve_volume::{Progress, VoxelBox, VoxelType};

use super::nrrd::{contents, counting, edit, gzip, open, refusal, rows, save, values};
use crate::support::Scratch;

const SEEDS: u64 = 200;

fn integers(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

fn reals(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

fn counted(text: &str) -> Vec<u8> {
    [&integers(&[text.len() as i32 + 1]), text.as_bytes(), b"\0"].concat()
}

/// 2 x 3 x 4 bytes of 1 x 2 x 3 mm in LIA, around (10, 20, 30).
fn file(footer: &[u8]) -> Vec<u8> {
    let geometry = [1., 2., 3., -1., 0., 0., 0., 0., -1., 0., 1., 0., 10., 20., 30.];
    let mut header = [integers(&[1, 2, 3, 4, 1, 0, 0]), vec![0, 1], reals(&geometry)].concat();
    header.resize(284, 0);
    [&header, &counting(24), footer].concat()
}

/// A transform, a colour table, the field strength, a command line and a frame's details.
fn footer() -> Vec<u8> {
    let parts = [
        reals(&[2300.0, 0.5, 3.0, 900.0, 256.0]),
        integers(&[31, 0]),
        counted("/subjects/TEST/talairach.xfm"),
        integers(&[1, -2, 18]),
        counted("/home/TEST/lut.txt"),
        integers(&[1, 17]),
        counted("Left-Hippocampus"),
        integers(&[220, 216, 20, 0, 43, 0, 4]),
        reals(&[3.0]),
        integers(&[3, 0]),
        counted("mri_convert TEST.dcm"),
        integers(&[42, 0]),
        counted("TEST"),
    ];
    parts.concat()
}

fn with(mut bytes: Vec<u8>, offset: usize, new: &[u8]) -> Vec<u8> {
    bytes[offset..][..new.len()].copy_from_slice(new);
    bytes
}

#[test]
fn a_save_changes_only_the_edited_voxel() {
    let scratch = Scratch::new();
    for footer in [footer(), Vec::new(), footer()[..45].to_vec()] {
        let scan = open(&scratch.write("in.mgz", gzip(&file(&footer))));
        assert_eq!(rows(&scan), [[-1., 0., 0., 11.], [0., 0., 3., 14.], [0., -2., 0., 33.]]);
        let expected = with(file(&footer), 284 + 3, &[99]);
        for (name, is_compressed) in [("a.MGZ", true), ("a.mgh", false), ("a.mgh.gz", true)] {
            let path = scratch.path(name);
            save(&scan, &path, &edit(&scan, 0, [1, 1, 0], 99.0));
            assert_eq!(contents(&path), expected);
            assert_eq!(fs::read(&path).unwrap() != expected, is_compressed);
        }
    }
}

#[test]
fn clearing_the_text_keeps_the_names_of_labels() {
    let scratch = Scratch::new();
    let scan = open(&scratch.write("in.mgh", with(file(&footer()), 200, b"TEST")));
    let fields = Vec::from_iter(scan.header().texts().into_iter().map(|text| text.field));
    assert_eq!(fields, ["after the header", "transform", "colour table's file", "command line"]);

    let path = scratch.path("out.mgh");
    let cleared = save(&scan.without_header_text(), &path, &[]);
    assert!(!cleared.header().has_text());
    assert!(!fs::read(&path).unwrap().windows(4).any(|four| four == b"TEST"));
    assert_eq!(cleared.header().metadata(), scan.header().metadata());
    let (labels, _) = LabelFile::open_alone(&path, &Progress::default()).unwrap();
    let hippocampus = &labels.described_labels()[&17];
    assert_eq!(hippocampus.name.as_deref(), Some("Left-Hippocampus"));
    assert_eq!(hippocampus.rgb, Some([220, 216, 20]));
}

#[test]
fn a_crop_stays_in_place_even_without_a_stated_position() {
    let scratch = Scratch::new();
    for flag in [1_i16, 0] {
        let scan = open(&scratch.write("in.mgh", with(file(&footer()), 28, &flag.to_be_bytes())));
        assert_eq!(scan.header().notes().len(), usize::from(flag == 0));
        let crop = scan.cropped(&VoxelBox { min: [1, 1, 2], end: [2, 3, 3] }, &[]).unwrap();
        let saved = save(&crop, &scratch.path("out.mgh"), &[]);
        assert_eq!(values(&saved), [15.0, 17.0]);
        assert_eq!(saved.grid().world_mm([0.0; 3]), scan.grid().world_mm([1.0, 1.0, 2.0]));
        assert_eq!(saved.header().texts(), scan.header().texts());
    }
}

#[test]
fn labels_that_outgrow_their_type_keep_their_tags() {
    let scratch = Scratch::new();
    let path = scratch.write("aseg.mgh", file(&footer()));
    let (labels, mut codes) = LabelFile::open_alone(&path, &Progress::default()).unwrap();
    codes[0] = 40_000;
    let layer = voxcarve_volume::Volume::from_labels(*labels.grid(), codes).unwrap();
    labels.save(&path, &layer, &Progress::default()).unwrap();
    assert_eq!(open(&path).header().format().voxel_type, VoxelType::I32);
    assert_eq!(values(&open(&path))[..3], [40_000.0, 1.0, 2.0]);
    assert!(fs::read(&path).unwrap().ends_with(&footer()));
}

#[test]
fn a_bad_header_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    let cases = [
        (4, integers(&[-2]), "dimension 1 has length -2"),
        (4, integers(&[30_000, 30_000]), "truncated"),
        (16, integers(&[i32::MAX]), "frames"),
        (20, integers(&[7]), "MGH code 7"),
        (30, reals(&[0.0]), "singular"),
    ];
    for (offset, bytes, cause) in cases {
        let message = refusal(&scratch.write("a.mgh", with(file(&[]), offset, &bytes)));
        assert!(message.contains(cause), "{message}");
    }
    for whole in [file(&[]), gzip(&file(&footer()))] {
        for length in 4..whole.len() {
            let message = refusal(&scratch.write("a.mgz", &whole[..length]));
            assert!(message.contains("truncated"), "{length}: {message}");
        }
    }
}

#[test]
fn a_damaged_file_is_refused_or_saved_as_it_was() {
    let scratch = Scratch::new();
    let out = scratch.path("out.mgh");
    let mut opened = 0;
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let mut bytes = file(&footer());
        for _ in 0..random.u8(1..4) {
            let at =
                if random.bool() { random.usize(..90) } else { random.usize(308..bytes.len()) };
            bytes[at] = random.choice([0, 1, 0x7f, 0x80, 0xff, seed as u8]).unwrap();
        }
        let path = scratch.write("a.mgh", &bytes);
        let Ok(scan) = Scan::open(&path, &Progress::default()) else { continue };
        opened += 1;
        save(&scan, &out, &[]);
        assert_eq!(fs::read(&out).unwrap(), bytes, "seed {seed}");
        assert!(!save(&scan.without_header_text(), &out, &[]).header().has_text(), "seed {seed}");
    }
    assert!(opened > SEEDS / 10, "only {opened} opened");
}
