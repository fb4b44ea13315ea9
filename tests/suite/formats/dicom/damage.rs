//! Truncated and lying files.

use fastrand::Rng;
use voxcarve_io::{ReadOptions, Scan, list_series};
use voxcarve_volume::Progress;

use super::codecs::compressed_slices;
use super::files::*;
use super::series::write_series;
use super::{open, refusal};
use crate::support::Scratch;

const SEEDS: u64 = 100;

/// Unlike a missing middle slice, a missing last one leaves no gap that would give it away.
#[test]
fn a_last_slice_that_is_cut_anywhere_is_never_passed_over_silently() {
    let scratch = Scratch::new();
    write_series(&scratch, 1, 2);
    let whole = Elements::slice(1, 2).file();
    for length in 0..whole.len() {
        scratch.write("last", &whole[..length]);
        match open(scratch.folder()) {
            Ok(scan) => {
                assert!(length < 132, "{length}");
                assert!(scan.header().notes()[0].contains("cannot be read"), "{length}");
            }
            Err(error) => {
                assert!(error.path().ends_with("last"), "{length}: {error}");
                assert!(error.to_string().contains("truncated"), "{length}: {error}");
            }
        }
    }
}

#[test]
fn a_damaged_slice_spoils_only_its_own_series() {
    let scratch = Scratch::new();
    write_series(&scratch, 1, 2);
    write_series(&scratch, 2, 2);
    let whole = Elements::slice(2, 2).file();
    scratch.write("cut", &whole[..whole.len() - 1]);
    assert_eq!(open(&scratch.path("1-0")).unwrap().grid().dims()[2], 2);
    assert!(refusal(&scratch.path("2-0")).contains("truncated"));
    scratch.write("whole copy", whole);
    assert_eq!(open(&scratch.path("2-0")).unwrap().grid().dims()[2], 3);
}

#[test]
fn sizes_and_nesting_that_the_file_cannot_justify_are_refused() {
    let scratch = Scratch::new();
    let slice = || Elements::slice(1, 0);
    let nest = |inner, _| Elements::default().with_items(0x0008_1140, &[inner]);
    let nested = (0..100).fold(Elements::default(), nest);
    let cases = [
        (slice().with_items(0x0008_1140, &[nested]), "nested"),
        (slice().with_number(ROW_COUNT, 30000), "there are 96"),
        (slice().with_number(COLUMN_COUNT, 4), "there are 96"),
        (slice().with(FRAME_COUNT, "IS", "2000000000"), "the limit is"),
        (slice().with(0x0028_1053, "DS", "steep"), "RescaleSlope is not a number"),
        (slice().with_fragments("4.100", &[b"film"]), "gdcmconv"),
    ];
    for (elements, expected) in cases {
        let cause = refusal(&scratch.write("slice", elements.file()));
        assert!(cause.contains(expected), "{cause}");
    }
}

fn enhanced() -> Elements {
    let frame = |z: &str| {
        let position = Elements::default().with(POSITION, "DS", format!("0\\0\\{z}"));
        Elements::default().with_items(0x0020_9113, &[position])
    };
    let frames = Elements::slice(1, 0).with_number(ROW_COUNT, 2).with(FRAME_COUNT, "IS", "3");
    frames.with_items(0x5200_9230, &["0.0000", "1.0000", "3.0000"].map(frame))
}

fn mutate(file: &mut [u8], random: &mut Rng) {
    for _ in 0..random.usize(1..4) {
        let at = random.usize(132..file.len() - 4);
        match random.u8(..4) {
            0 => file[at] = random.u8(..),
            1 => file[at] ^= 1 << random.u8(..8),
            2 => file[at] = random.choice(*b"0123456789e-.\\").unwrap(),
            _ => file[at..at + random.usize(1..5)].fill(random.choice([0, 0x7F, 0xFF]).unwrap()),
        }
    }
}

#[test]
fn mutated_files_open_or_are_refused() {
    let scratch = Scratch::new();
    let progress = &Progress::default();
    let options = ReadOptions { resample_slices: true, ..ReadOptions::default() };
    for elements in [Elements::slice(1, 0), enhanced()].into_iter().chain(compressed_slices()) {
        let mut opened = 0;
        for seed in 0..SEEDS {
            let mut file = elements.file();
            mutate(&mut file, &mut Rng::with_seed(seed));
            let path = scratch.write("slice", file);
            for series in list_series(&path, progress).unwrap_or_default() {
                series.thumbnail(4);
            }
            match Scan::open_with(&path, options, progress) {
                Ok(_) => opened += 1,
                // This is what a decoder's panic becomes.
                Err(error) => assert!(!error.to_string().ends_with("data is corrupt"), "{seed}"),
            }
        }
        assert!((1..SEEDS).contains(&opened), "{opened}");
    }
}
