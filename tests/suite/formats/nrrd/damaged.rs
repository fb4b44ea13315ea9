//! A damaged file gives an error or a scan that can be saved, and never a panic.

use fastrand::Rng;
use voxcarve_io::{LabelFile, Scan};
use voxcarve_volume::{Progress, VoxelBox};

use super::{PLACED, counting, file, gzip, save};
use crate::support::Scratch;

const SEEDS: u64 = 300;

const WORDS: [&str; 14] = [
    "0",
    "1",
    "2",
    "-1",
    "nan",
    "inf",
    "1e308",
    "32767",
    "2147483647",
    "-2147483648",
    "18446744073709551615",
    "none",
    "",
    "(0,0,0)",
];

fn originals() -> [Vec<u8>; 5] {
    let layers = "type: uchar;dimension: 4;space: LPS;sizes: 2 3 2 2;kinds: list domain domain domain;\
        space directions: none (1,0,0) (0,1,0) (0,0,1);encoding: gzip;Segment0_ID:=a;\
        Segment0_Layer:=1;Segment0_LabelValue:=3;Segment0_Extent:=0 2 0 1 0 1;Segment0_Color:=1 0 1;\
        Segment1_ID:=b;Segmentation_ReferenceImageExtentOffset:=1 2 3";
    let text = "type: short;dimension: 2;sizes: 2 2;spacings: 1 2;axis mins: 0 1;axis maxs: 2 5;\
                centers: node cell;units: \"m\" \"m\";encoding: ascii";
    let colours = "type: uchar;dimension: 3;sizes: 2 1 3;kinds: domain domain RGB;encoding: hex";
    let skips = format!("{PLACED};encoding: gzip;line skip: 1;byte skip: -1");
    [
        file(layers, gzip(&counting(24))),
        file(text, "1 2\n3 4\n"),
        file(colours, "0123456789ab"),
        file(&skips, [b"\n", &gzip(&counting(30))[..]].concat()),
        file(&format!("{PLACED};encoding: raw;byte skip: 1;data file: s%01d.raw 0 1 1 3"), ""),
    ]
}

pub fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    let at = random.usize(..bytes.len());
    match random.u8(..6) {
        0 => bytes[at] = random.u8(..),
        1 => bytes[at] = random.choice(*b" \n\r:=#(),\"\\%").unwrap(),
        _ => {
            let digits = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit());
            let at = random.choice(Vec::from_iter(digits)).unwrap();
            bytes.splice(at..=at, random.choice(WORDS).unwrap().bytes());
        }
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let scratch = Scratch::new();
    let raw = file(&format!("{PLACED};encoding: raw"), counting(24));
    let [layers, _, colours, skips, _] = originals();
    for whole in [raw, layers, colours, skips] {
        for length in 0..whole.len() {
            let path = scratch.write("a.nrrd", &whole[..length]);
            assert!(Scan::open(path, &Progress::default()).is_err(), "{length}");
        }
    }
}

#[test]
fn a_damaged_file_is_refused_or_saves_as_it_reads() {
    let scratch = Scratch::new();
    let out = scratch.path("out.nrrd");
    scratch.write("s0.raw", counting(13));
    scratch.write("s1.raw", counting(13));
    let originals = originals();
    let mut opened = 0;
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let mut bytes = random.choice(&originals).unwrap().clone();
        for _ in 0..random.u8(1..3) {
            damage(&mut bytes, &mut random);
        }
        let path = scratch.write("a.nrrd", bytes);
        let Ok(scan) = Scan::open(&path, &Progress::default()) else { continue };
        opened += 1;
        scan.header().notes();
        let _ = LabelFile::open_alone(&path, &Progress::default());
        let copy = match random.u8(..3) {
            0 => Ok(scan),
            1 => Ok(scan.without_header_text()),
            _ => scan.cropped(&VoxelBox { min: [1, 0, 0], end: scan.grid().dims() }, &[]),
        };
        let Ok(copy) = copy else { continue };
        assert_eq!(save(&copy, &out, &[]).stored_voxels(), copy.stored_voxels(), "seed {seed}");
    }
    assert!(opened > SEEDS / 10, "only {opened} opened");
}
