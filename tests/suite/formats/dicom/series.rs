//! Choosing among the series of a folder.

use voxcarve_io::{ReadOptions, Scan, ScanFrames, list_series};
use voxcarve_volume::Progress;

use super::files::*;
use super::{open, refusal, values};
use crate::support::Scratch;

pub fn write_series(scratch: &Scratch, series: usize, count: usize) {
    for index in 0..count {
        scratch.write(format!("{series}-{index}"), Elements::slice(series, index).file());
    }
}

fn open_with(scratch: &Scratch, options: ReadOptions) -> voxcarve_io::Result<Scan> {
    Scan::open_with(scratch.folder(), options, &Progress::default())
}

#[test]
fn several_series_are_listed_by_number_with_a_picture() {
    let scratch = Scratch::new();
    write_series(&scratch, 10, 2);
    write_series(&scratch, 9, 3);
    let error = open(scratch.folder()).unwrap_err();
    let listed = error.several_series().unwrap();
    let rows = listed.iter().map(|one| (one.series, one.series_number, &one.shape[..], one.files));
    let expected = [(1, Some(9), &[8, 6, 3][..], 3), (2, Some(10), &[8, 6, 2], 2)];
    assert_eq!(Vec::from_iter(rows), expected);
    let picture = listed[0].thumbnail(4).unwrap();
    assert_eq!(picture.size, [4, 3]);
    assert!(picture.pixels.is_sorted());
    assert_eq!([picture.pixels[0], picture.pixels[11]], [0, 255]);
    for series in [0, 3] {
        let options = ReadOptions { series: Some(series), ..ReadOptions::default() };
        assert!(open_with(&scratch, options).unwrap_err().to_string().contains("no series"));
    }
}

#[test]
fn a_key_finds_its_series_among_new_ones_and_never_another() {
    let scratch = Scratch::new();
    write_series(&scratch, 5, 2);
    let options = open(scratch.folder()).unwrap().on_disk().unwrap().options();
    write_series(&scratch, 4, 3);
    let again = open_with(&scratch, options).unwrap();
    assert_eq!(again.grid().dims()[2], 2);
    assert_eq!(again.on_disk().unwrap().options().series, Some(2));
    for name in ["5-0", "5-1"] {
        std::fs::remove_file(scratch.path(name)).unwrap();
    }
    assert!(open_with(&scratch, options).unwrap_err().to_string().contains("no longer here"));
}

#[test]
fn one_slice_opens_its_series_with_the_checksum_that_it_has_anywhere() {
    let [crowded, alone] = [Scratch::new(), Scratch::new()];
    write_series(&crowded, 1, 2);
    write_series(&crowded, 2, 3);
    for (index, name) in ["c.dcm", "b.IMA", "a"].into_iter().enumerate() {
        alone.write(name, Elements::slice(2, index).file());
    }
    let by_file = open(&crowded.path("2-1")).unwrap();
    assert!(by_file.header().notes()[0].contains("from 3 files"));
    let by_folder = open(alone.folder()).unwrap();
    assert_eq!(by_file.on_disk().unwrap().checksum(), by_folder.on_disk().unwrap().checksum());
    let other = open(&crowded.path("1-0")).unwrap();
    assert_ne!(by_file.on_disk().unwrap().checksum(), other.on_disk().unwrap().checksum());
}

#[test]
fn a_series_of_many_batches_is_read_in_order_by_both_readers() {
    let scratch = Scratch::new();
    write_series(&scratch, 1, 301);
    let scan = open(scratch.folder()).unwrap();
    let expected = (0..301).flat_map(|index| 100 * index..100 * index + PIXELS as i16);
    assert_eq!(values(&scan), Vec::from_iter(expected));
    let frames = ScanFrames::open(scratch.folder(), &Progress::default()).unwrap();
    assert_eq!(frames.frames[0].texels().as_bytes(), scan.frame_texels(0).as_bytes());
    assert_eq!(frames.on_disk().checksum(), scan.on_disk().unwrap().checksum());
}

#[test]
fn slices_that_form_no_stack_are_refused_with_the_reason() {
    let scratch = Scratch::new();
    write_series(&scratch, 1, 3);
    scratch.write("1-1", Elements::slice(1, 1).with(POSITION, "DS", "5\\0\\2").file());
    assert!(refusal(scratch.folder()).contains("shifted sideways by up to 5 mm"));
    for index in 0..8 {
        let (sine, cosine) = (0.1 * index as f32).sin_cos();
        let turned = format!("{cosine}\\{sine}\\0\\0\\0\\-1");
        let slice = Elements::slice(1, index).with(ORIENTATION, "DS", turned);
        scratch.write(format!("1-{index}"), slice.file());
    }
    assert!(refusal(scratch.folder()).contains("mixed orientations"));
}

#[test]
fn text_is_read_in_its_character_set() {
    let scratch = Scratch::new();
    let slice = Elements::slice(1, 0).with(0x0008_0005, "CS", "ISO_IR 100");
    let scan = open(&scratch.write("slice", slice.with(0x0008_103E, "LO", b"Sch\xE4del").file()));
    let texts = scan.unwrap().header().texts();
    let texts = Vec::from_iter(texts.iter().map(|text| (&*text.field, &*text.text)));
    assert_eq!(texts, [("PatientName", "TEST^PATIENT"), ("SeriesDescription", "Schädel")]);
}

#[test]
fn listing_can_be_cancelled_and_finds_nothing_in_other_files() {
    let scratch = Scratch::new();
    scratch.write("notes.txt", "No image");
    let progress = Progress::default();
    assert!(list_series(scratch.folder(), &progress).unwrap().is_empty());
    progress.cancel();
    assert!(list_series(scratch.folder(), &progress).unwrap_err().is_cancelled());
}

/// Journals, projects and settings find a series again by this number.
#[test]
fn the_key_of_a_series_never_changes() {
    let scratch = Scratch::new();
    write_series(&scratch, 1, 2);
    let scan = open(scratch.folder()).unwrap();
    assert_eq!(scan.on_disk().unwrap().options().series_key, Some(1_025_884_110));
}
