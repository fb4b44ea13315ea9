//! What a header means.

use voxcarve_io::{ReadOptions, Scan};
use voxcarve_volume::{Progress, VoxelType};

use super::{PLACED, counting, file, open, refusal, rows, save, values};
use crate::support::Scratch;

fn with_fields(fields: &str) -> Scan {
    let lines = format!("type: uchar;encoding: raw;{fields}");
    open(&Scratch::new().write("a.nrrd", file(&lines, counting(24))))
}

#[test]
fn every_space_is_read_and_each_choice_is_noted() {
    let steps = "space directions: (1,0,0) ( 0, 2, 0 ) (0,0,3);space origin: (5,6,7)";
    let ras = [[1., 0., 0., 5.], [0., 2., 0., 6.], [0., 0., 3., 7.]];
    let las = [[-1., 0., 0., -5.], [0., 2., 0., 6.], [0., 0., 3., 7.]];
    let lps = [[-1., 0., 0., -5.], [0., -2., 0., -6.], [0., 0., 3., 7.]];
    let tenfold = ras.map(|row| row.map(|number| 10.0 * number));
    let at_zero = [[-1., 0., 0., 0.], [0., -2., 0., 0.], [0., 0., 3., 0.]];
    let mins = "spacings: 1 2 3;axis mins:";
    let nodes = "centers: node node node";
    for (fields, expected, note) in [
        (format!("space: right-anterior-superior;{steps}"), ras, ""),
        (format!("space: LAS;{steps}"), las, ""),
        (format!("SPACE: Left-Posterior-Superior;{steps}"), lps, ""),
        (format!("space: scanner-xyz;{steps}"), lps, "read as LPS"),
        (format!("space: 3D-right-handed;{steps}"), lps, "read as LPS"),
        (format!("space dimension: 3;{steps}"), lps, "names no space"),
        (format!("space: RAS;{steps};space units: \"cm\" \"cm\" \"cm\""), tenfold, "from cm"),
        (format!("space: RAS;{steps};space units: \"ell\" \"mm\" \"mm\""), ras, "not known"),
        ("spacings: 1 2 3".into(), at_zero, "no position"),
        (format!("{mins} 4.5 5 5.5"), lps, "names no space"),
        (format!("{mins} 5 6 7;{nodes}"), lps, "names no space"),
        (format!("axis mins: 5 6 7;axis maxs: 6 10 16;{nodes}"), lps, "min and max"),
        (
            "space: RAST;space directions: (1,0,0,0) (0,2,0,0) (0,0,3,0);space origin: (5,6,7,8)"
                .into(),
            ras,
            "space with time",
        ),
    ] {
        let scan = with_fields(&format!("dimension: 3;sizes: 2 3 4;{fields}"));
        assert_eq!(rows(&scan), expected, "{fields}");
        let notes = scan.header().notes().join("\n");
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{fields}: {notes}");
    }
}

#[test]
fn a_slice_gets_a_third_axis_at_right_angles() {
    let scan = with_fields("dimension: 2;sizes: 4 6;space: RAS;space directions: (2,0,0) (0,0,3)");
    assert_eq!(scan.header().shape(), [4, 6]);
    assert_eq!(rows(&scan), [[2., 0., 0., 0.], [0., 0., -1., 0.], [0., 3., 0., 0.]]);
    assert_eq!(with_fields("dimension: 1;sizes: 24;spacings: 2").grid().spacing_mm(), [2., 1., 1.]);
}

#[test]
fn frames_may_lie_along_any_axis() {
    let steps = "space: LPS;space directions:";
    for (fields, shape, start) in [
        ("sizes: 2 3 2 2;kinds: list domain domain domain".into(), [3, 2, 2, 2], [0, 2, 4, 6]),
        ("sizes: 2 3 2 2;kinds: time space space space".into(), [3, 2, 2, 2], [0, 2, 4, 6]),
        ("sizes: 2 3 2 2;spacings: nan 1 1 1".into(), [3, 2, 2, 2], [0, 2, 4, 6]),
        ("sizes: 2 3 2 2".into(), [2, 3, 2, 2], [0, 1, 2, 3]),
        (
            format!("sizes: 2 3 2 2;{steps} (1,0,0) none (0,1,0) (0,0,1)"),
            [2, 2, 2, 3],
            [0, 1, 6, 7],
        ),
    ] {
        let scan = with_fields(&format!("dimension: 4;{fields}"));
        assert_eq!(scan.header().shape(), shape, "{fields}");
        assert_eq!(scan.stored_voxels()[..4], start, "{fields}");
    }
    let slices = with_fields("dimension: 3;sizes: 2 3 4;kinds: vector domain domain");
    assert_eq!(slices.header().shape(), [3, 4, 1, 2]);
}

#[test]
fn colours_and_complex_numbers_are_one_voxel() {
    let rgb = with_fields("dimension: 3;sizes: 3 2 4;kinds: RGB-color domain domain");
    assert_eq!(rgb.header().format().voxel_type, VoxelType::Rgb);
    assert_eq!(rgb.stored_voxels(), counting(24));
    let planes = with_fields("dimension: 3;sizes: 2 3 4;kinds: domain domain RGBA-color");
    assert_eq!(planes.stored_voxels()[..5], [0, 6, 12, 18, 1]);

    let lines = "type: float;encoding: text;dimension: 2;sizes: 2 2;kinds: complex domain";
    let complex = open(&Scratch::new().write("a.nrrd", file(lines, "3 4 0 -1")));
    assert_eq!(complex.header().format().voxel_type, VoxelType::Complex64);
    assert_eq!(complex.frame(0).value([0, 0, 0]), Some(5.0));
}

#[test]
fn types_are_read_in_either_byte_order_and_as_text() {
    let read = |lines: &str, data: &[u8]| {
        let lines = format!("dimension: 1;sizes: 2;{lines}");
        values(&open(&Scratch::new().write("a.nrrd", file(&lines, data))))
    };
    assert_eq!(read("type: int16_t;endian: big;encoding: raw", &[255, 254, 1, 0]), [-2., 256.]);
    assert_eq!(read("type: ushort;endian: little;encoding: hex", b"01 0\n0FFff"), [1., 65535.]);
    assert_eq!(read("type: signed long long;endian: big;encoding: txt", b"-7,\t8.0"), [-7., 8.]);
    assert_eq!(read("type: double;encoding: ASCII", b"1e-3\r\n-inf"), [0.001, f64::NEG_INFINITY]);
}

#[test]
fn a_voxel_size_that_the_user_gives_is_saved() {
    let scratch = Scratch::new();
    let lines = "type: uchar;encoding: raw;dimension: 3;sizes: 2 3 4";
    let path = scratch.write("a.nrrd", file(lines, counting(24)));
    assert!(open(&path).header().lacks_spacing());
    let options = ReadOptions { voxel_size_mm: Some([0.5, 2.0, 3.0]), ..ReadOptions::default() };
    let scan = Scan::open_with(&path, options, &Progress::default()).unwrap();
    assert_eq!(scan.on_disk().unwrap().options(), options);
    assert_eq!(save(&scan, &path, &[]).grid().spacing_mm(), [0.5, 2.0, 3.0]);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    let raw = format!("{PLACED};encoding: raw");
    for (old, new, cause) in [
        ("raw", "bzip2", "bzip2"),
        ("raw", "ascii", "is not a uint8 value"),
        ("raw", "gzip", "corrupt"),
        ("uchar", "block", "voxel type \"block\""),
        ("uchar", "short", "\"endian\""),
        ("2 3 4", "2 3 5", "truncated"),
        ("2 3 4", "2 3", "3 axes, and 2 sizes"),
        ("2 3 4", "2 0 4", "no length"),
        ("2 3 4", "32767 32767 60", "truncated"),
        ("RAS", "north", "not one of NRRD's"),
        ("(0,2,0)", "(0,0,0)", "singular"),
        ("(0,2,0)", "(0,2)", "differ in their count"),
        ("raw", "raw;sizes: 1 1 1", "twice"),
        ("raw", "raw;line skip: 9", "lines that are skipped"),
        ("raw", "raw;byte skip: -2", "byte skip"),
        ("raw", "raw;stray", "line 9"),
    ] {
        let message = refusal(&scratch.write("a.nrrd", file(&raw.replace(old, new), counting(24))));
        assert!(message.contains(cause), "{new}: {message}");
    }
}
