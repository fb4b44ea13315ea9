//! A save is the opened file with only the edited voxels changed.

use std::fs;

use voxcarve_io::Scan;
use voxcarve_volume::nalgebra::Matrix4;
use voxcarve_volume::{Encoding, Grid, Volume};

use super::{PLACED, contents, counting, edit, file, gzip, header_text, open, save};
use crate::support::Scratch;

#[test]
fn only_the_edited_voxel_changes() {
    let scratch = Scratch::new();
    let out = scratch.path("out.nrrd");
    let layered = "type: uchar;dimension: 4;sizes:  2 3 2 2 ;kinds: list domain domain domain";
    let padded = |voxels: &[u8]| [b"abc", voxels, b"end"].concat();
    let files = |voxels: &[u8]| {
        let skips = "line skip: 2;byte skip: 3";
        let odd = b"NRRD0001\r\n#\xe9\r\ntype:uchar\r\nDimension: 1\r\nsizes: 24\r\na: b:=c\\n\r\n\
                    mine: 1\r\nencoding: raw\r\n\r\n";
        [
            [odd, voxels].concat(),
            file(
                &format!("{PLACED};encoding: raw;{skips}"),
                [b"1\n2\n", &padded(voxels)[..]].concat(),
            ),
            file(
                &format!("{PLACED};encoding: gz;{skips}"),
                [b"1\n2\n", &gzip(&padded(voxels))[..]].concat(),
            ),
            file(&format!("{PLACED};encoding: raw;byteskip: -1"), [b"abc", voxels].concat()),
            file(
                &format!("{PLACED};encoding: gzip;byte skip: -1"),
                gzip(&[b"abc", voxels].concat()),
            ),
        ]
    };
    let mut edited = counting(24);
    edited[1] = 99;
    for (before, after) in files(&counting(24)).into_iter().zip(files(&edited)) {
        let path = scratch.write("a.nrrd", before);
        let scan = open(&path);
        assert_eq!(scan.stored_voxels(), counting(24));
        save(&scan, &out, &[]);
        assert_eq!(contents(&out), contents(&path));
        save(&scan, &out, &edit(&scan, 0, [1, 0, 0], 99.0));
        assert_eq!(contents(&out), contents(&scratch.write("b.nrrd", after)));
    }

    let lines = format!("{layered};encoding: raw");
    let scan = open(&scratch.write("a.nrrd", file(&lines, counting(24))));
    save(&scan, &out, &edit(&scan, 1, [0, 0, 0], 99.0));
    assert_eq!(contents(&out), file(&lines, edited));
}

#[test]
fn untouched_values_keep_their_text() {
    let scratch = Scratch::new();
    for (fields, before, value, after) in [
        ("type: float;encoding: ascii", " 1.50\t+2e0,NaN\r\n", -0.25, " 1.50\t-0.25,NaN\r\n"),
        ("type: int8;encoding: ascii", "007 1 -0\nmore", -128.0, "007 -128 -0\nmore"),
        ("type: uint8;encoding: hex", "AB C\nD EF\n", 202.0, "AB C\na EF\n"),
    ] {
        let lines = format!("dimension: 1;sizes: 3;{fields}");
        let path = scratch.write("a.nrrd", file(&lines, before));
        let scan = open(&path);
        save(&scan, &path, &edit(&scan, 0, [1, 0, 0], value));
        assert_eq!(fs::read(&path).unwrap(), file(&lines, after), "{fields}");
    }
}

#[test]
fn interleaved_frames_survive_being_cut_into_pieces() {
    let scratch = Scratch::new();
    let lines = "type: short;endian: big;encoding: raw;dimension: 4;sizes: 3 71 67 41;\
                 kinds: vector domain domain domain";
    let mut random = fastrand::Rng::with_seed(1);
    let stored = Vec::from_iter((0..2 * 3 * 71 * 67 * 41).map(|_| random.u8(..)));
    let scan = open(&scratch.write("a.nrrd", file(lines, &stored)));
    assert_eq!(scan.stored_voxels().last_chunk::<2>(), stored.last_chunk());
    assert_eq!(scan.stored_voxels()[2..4], stored[6..8]);
    save(&scan, &scratch.path("b.nrrd"), &[]);
    assert!(fs::read(scratch.path("b.nrrd")).unwrap() == file(lines, &stored));
}

#[test]
fn a_new_file_is_compressed_in_lps_with_its_shear() {
    let scratch = Scratch::new();
    let rows = [1., 0., 0., 5., 0., 2., 0.5, 6., 0., 0., 3., 7., 0., 0., 0., 1.];
    let grid = Grid::new([2, 3, 4], Matrix4::from_row_slice(&rows)).unwrap();
    let volume = Volume::from_fn(grid, Encoding::F32, |[x, ..]| x as f64);
    let scan = Scan::from_volume(&volume);
    let again = save(&scan, &scratch.path("a.nrrd"), &[]);
    assert_eq!((again.grid(), again.stored_voxels()), (&grid, scan.stored_voxels()));
    let expected = "NRRD0004\ntype: float\nendian: little\ndimension: 3\n\
                    space: left-posterior-superior\nsizes: 2 3 4\nkinds: domain domain domain\n\
                    space directions: (-1,0,0) (0,-2,0) (0,-0.5,3)\nspace origin: (-5,-6,7)\n\
                    encoding: gzip\n";
    assert_eq!(header_text(&scratch.path("a.nrrd")), expected);
}

#[test]
fn clearing_drops_all_text_and_keeps_gradients() {
    let scratch = Scratch::new();
    let kept = format!("{PLACED};encoding: raw;modality:=DWMRI;DWMRI_gradient_0000:=1 0  0");
    let lines = format!(
        "# TEST 1;{kept};content: TEST 2;0010|0010:=TEST\\n3;DWMRI_b-value:=TEST 4;line skip: 1"
    );
    let data = [b"TEST 5\n", &counting(24)[..], b"TEST 6"].concat();
    let scan = open(&scratch.write("a.nrrd", file(&lines, data)));
    let texts = Vec::from_iter(scan.header().texts().into_iter().map(|found| found.text));
    assert_eq!(texts, [1, 2, 3, 4, 5, 6].map(|number| format!("TEST {number}")));
    let cleared = save(&scan.without_header_text(), &scratch.path("b.nrrd"), &[]);
    assert!(!cleared.header().has_text());
    assert_eq!(contents(&scratch.path("b.nrrd")), file(&kept, counting(24)));
}
