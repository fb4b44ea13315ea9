//! MetaImage files.

use std::fs;
use std::io::Write;

use fastrand::Rng;
use flate2::write::ZlibEncoder;
use voxcarve_io::{ReadOptions, Scan};
use voxcarve_volume::{Progress, VoxelBox};

use super::nrrd::damaged::damage;
use super::nrrd::{counting, edit, gzip, open, refusal, rows, save, values};
use crate::support::Scratch;

const SEEDS: u64 = 200;

/// The header of 24 one-byte voxels, without the field that names their file.
const BYTES: &str = "NDims = 3;DimSize = 2 3 4;ElementSpacing = 1 2 3;ElementType = MET_UCHAR";

/// A header of these lines, which are joined by semicolons, and what follows it.
fn file(lines: &str, data: impl AsRef<[u8]>) -> Vec<u8> {
    [format!("{lines};").replace(';', "\n").as_bytes(), data.as_ref()].concat()
}

fn attached(more_lines: &str, data: impl AsRef<[u8]>) -> Vec<u8> {
    file(&format!("{BYTES};{more_lines};ElementDataFile = LOCAL"), data)
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::none());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn counting_values(count: u8) -> Vec<f64> {
    (0..count).map(f64::from).collect()
}

fn spelled(count: u8) -> String {
    (0..count).map(|number| format!("{number:02}\t")).collect()
}

#[test]
fn a_save_changes_only_the_edited_voxel() {
    let scratch = Scratch::new();
    let padded = |lines: &str, skip: usize| {
        let mut bytes = attached(lines, "");
        bytes.resize(skip, b'x');
        [bytes, counting(24)].concat()
    };
    let crlf = "\u{feff}# made by hand\r;Patient=TEST\r;ElementType=MET_UCHAR \r;NDims:3\r;\r;\
                DimSize=2 3 4\r;Rotation = 0 1 0\r; 1 0 0\r; 0 0 1\r;ElementDataFile=Local\r";
    let originals = [
        attached("Offset = 1.50 2 3", counting(24)),
        file(crlf, counting(24)),
        padded("HeaderSize = 200", 200),
        padded("HeaderSize = -1", 150),
    ];
    for mut original in originals {
        let path = scratch.write("a.mha", &original);
        let scan = open(&path);
        assert_eq!(values(&scan), counting_values(24));
        save(&scan, &path, &edit(&scan, 0, [1, 2, 3], 99.0));
        *original.last_mut().unwrap() = 99;
        assert_eq!(fs::read(&path).unwrap(), original);
        assert_eq!(values(&save(&scan, &scratch.path("b.mhd"), &[])), counting_values(24));
        let cleared = save(&scan.without_header_text(), &path, &[]);
        assert!(!cleared.header().has_text());
        assert_eq!((rows(&cleared), values(&cleared)), (rows(&scan), values(&scan)));
    }
}

#[test]
fn text_keeps_its_spelling() {
    let scratch = Scratch::new();
    let path = scratch.write("a.mha", attached("BinaryData = False", spelled(24)));
    let scan = open(&path);
    save(&scan, &path, &edit(&scan, 0, [1, 0, 0], 200.0));
    let expected = attached("BinaryData = False", spelled(24).replace("01", "200"));
    assert_eq!(fs::read(&path).unwrap(), expected);
}

#[test]
fn only_the_compressed_size_changes_in_the_header() {
    let scratch = Scratch::new();
    let lines = |size: usize| format!("CompressedData = True;CompressedDataSize={size};Name = a");
    for data in [zlib(&counting(24)), gzip(&counting(24))] {
        let path = scratch.write("a.mha", attached(&lines(data.len()), &data));
        let scan = open(&path);
        assert_eq!(values(&save(&scan, &path, &edit(&scan, 0, [0; 3], 9.0)))[..2], [9.0, 1.0]);
        let saved = fs::read(&path).unwrap();
        let size = saved.len() - attached(&lines(10), "").len();
        assert!(saved.starts_with(&attached(&lines(size), &data[..1])));

        save(&scan, &scratch.path("b.mhd"), &[]);
        let size = fs::read(scratch.path("b.zraw")).unwrap().len();
        let expected = file(&format!("{BYTES};{};ElementDataFile = b.zraw", lines(size)), "");
        assert_eq!(fs::read(scratch.path("b.mhd")).unwrap(), expected);
    }
}

#[test]
fn vectors_are_frames_and_are_saved_side_by_side() {
    let scratch = Scratch::new();
    let lines = "NDims = 2;DimSize = 3 1;ElementNumberOfChannels = 2;ElementByteOrderMSB = True;\
                 ElementType = MET_SHORT_ARRAY;ElementDataFile = LOCAL";
    let path = scratch.write("a.mha", file(lines, [0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6]));
    let scan = open(&path);
    assert_eq!(scan.header().shape(), [3, 1, 1, 2]);
    assert_eq!(values(&scan), [1.0, 3.0, 5.0, 2.0, 4.0, 6.0]);
    save(&scan, &path, &edit(&scan, 1, [0; 3], 256.0));
    assert_eq!(fs::read(&path).unwrap(), file(lines, [0, 1, 1, 0, 0, 3, 0, 4, 0, 5, 0, 6]));
}

#[test]
fn a_save_writes_to_no_data_file_but_the_headers_own() {
    let scratch = Scratch::new();
    let header = |name: &str| file(&format!("{BYTES};ElementDataFile = {name}"), "");
    let data = scratch.write("voxels of x.raw", counting(24));
    let x = scratch.write("x.mhd", header("voxels of x.raw"));
    let scan = open(&x);
    let edited = edit(&scan, 0, [0; 3], 9.0);

    // A copy of the header names the same file.
    let y = scratch.write("y.mhd", header("voxels of x.raw"));
    assert_eq!(values(&save(&scan, &y, &edited))[0], 9.0);
    assert_eq!(fs::read(&y).unwrap(), header("y.raw"));

    fs::create_dir(scratch.path("folder")).unwrap();
    let z = scratch.write("folder/z.mhd", header("../voxels of x.raw"));
    assert_eq!(values(&save(&open(&z), &z, &edited))[0], 9.0);
    assert_eq!(fs::read(&z).unwrap(), header("z.raw"));
    assert_eq!(fs::read(&data).unwrap(), counting(24));

    save(&scan, &x, &edited);
    assert_eq!(fs::read(&data).unwrap()[..2], [9, 1]);
    assert_eq!(fs::read(&x).unwrap(), header("voxels of x.raw"));
}

#[test]
fn lines_after_the_last_field_are_noted_and_kept() {
    let scratch = Scratch::new();
    scratch.write("a.raw", counting(24));
    let original = file(&format!("{BYTES};ElementDataFile = a.raw;Offset = 1 2 3;"), "");
    let path = scratch.write("a.mhd", &original);
    let scan = open(&path);
    assert!(scan.header().notes()[0].contains("lines follow the end of its header"));
    save(&scan, &path, &edit(&scan, 0, [0; 3], 9.0));
    assert_eq!(fs::read(&path).unwrap(), original);
    assert_eq!(values(&save(&scan, &scratch.path("b.mha"), &[])), counting_values(24));
    assert!(scan.header().has_text());
    assert!(!save(&scan.without_header_text(), &path, &[]).header().has_text());
}

#[test]
fn slices_in_files_of_their_own_are_saved_as_one() {
    let scratch = Scratch::new();
    let slices = Vec::from_iter(counting(24).chunks(6).map(|slice| [b"xx", slice].concat()));
    for (number, slice) in (1..).zip(&slices) {
        scratch.write(format!("s {number:02}.raw"), slice);
    }
    let list = "LIST 2D\r;s 01.raw\r;s 02.raw;;s 03.raw;s 04.raw";
    for source in [list, "s %02d.raw", "s %02d.raw 1 4", "s %02d.raw 1 4 1"] {
        let lines = format!("{BYTES};HeaderSize = 2;ElementDataFile = {source}");
        let path = scratch.write("a.mhd", file(&lines, ""));
        let scan = open(&path);
        assert_eq!(values(&scan), counting_values(24), "{source}");
        assert_eq!(values(&save(&scan, &path, &edit(&scan, 0, [0; 3], 9.0)))[..2], [9.0, 1.0]);
        assert_eq!(fs::read(scratch.path("s 01.raw")).unwrap(), slices[0]);
    }
}

#[test]
fn a_crop_moves_every_synonym_of_the_origin() {
    let scratch = Scratch::new();
    let lines = "Position = 9 9 9;Offset = 1 2 3;Comment = kept";
    let scan = open(&scratch.write("a.mha", attached(lines, counting(24))));
    let crop = scan.cropped(&VoxelBox { min: [1, 2, 3], end: [2, 3, 4] }, &[]).unwrap();
    save(&crop, &scratch.path("b.mha"), &[]);
    let expected = "NDims = 3;DimSize = 1 1 1;ElementSpacing = 1 2 3;ElementType = MET_UCHAR;\
                    Position = 2 6 12;Offset = 2 6 12;Comment = kept;ElementDataFile = LOCAL";
    assert_eq!(fs::read(scratch.path("b.mha")).unwrap(), file(expected, [23]));
}

#[test]
fn a_missing_spacing_is_noted_or_given() {
    let scratch = Scratch::new();
    let lines = "NDims = 3;DimSize = 2 3 4;ElementType = MET_UCHAR;ElementDataFile = LOCAL";
    let path = scratch.write("a.mha", file(lines, counting(24)));
    assert!(open(&path).header().notes()[0].contains("no spacing"));
    let options = ReadOptions { voxel_size_mm: Some([0.5, 2.0, 4.0]), ..ReadOptions::default() };
    let scan = Scan::open_with(&path, options, &Progress::default()).unwrap();
    assert_eq!(save(&scan, &path, &[]).grid().spacing_mm(), [0.5, 2.0, 4.0]);
}

#[test]
fn a_bad_header_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    let cases = [
        ("Offset = 1,5 2 3", "Offset is \"1,5 2 3\", and must be 3 numbers"),
        ("DimSize = 2 0 4", "DimSize has a length of 0"),
        ("DimSize = 3000 3000 3000", "truncated"),
        ("ElementNumberOfChannels = 9999999999", "frames"),
        ("NDims = 99", "NDims is 99"),
        ("ElementType = MET_STRING", "MET_STRING"),
        ("ElementSpacing = 1 0 1", "singular"),
        ("ObjectType = Tube", "Tube"),
        ("HeaderSize = 5", "HeaderSize"),
        ("CompressedData = True", "corrupt"),
        ("ElementDataFile = gone.raw", "gone.raw"),
        ("ElementDataFile = LIST", "needs 4 data files"),
    ];
    for (line, cause) in cases {
        let message = refusal(&scratch.write("a.mha", attached(line, [1; 24])));
        assert!(message.contains(cause), "{message}");
    }
    let compressed = attached("CompressedData = True", zlib(&counting(24)));
    for whole in [attached("", counting(24)), compressed] {
        for length in 0..whole.len() {
            refusal(&scratch.write("a.mha", &whole[..length]));
        }
    }
}

#[test]
fn a_damaged_file_is_refused_or_saves_as_it_reads() {
    let scratch = Scratch::new();
    for number in 0..4 {
        scratch.write(format!("s{number}.raw"), counting(25));
    }
    let placed = "Offset = 1 2 3;TransformMatrix = 0 1 0 1 0 0 0 0 1;AnatomicalOrientation = ARI";
    let flat = "NDims = 2;DimSize = 2 2;ElementNumberOfChannels = 2;CenterOfRotation = 0 0";
    let originals = [
        attached(&format!("{placed};HeaderSize = -1"), counting(30)),
        attached("CompressedData = True;CompressedDataSize = 35", zlib(&counting(24))),
        attached(&format!("{flat};ElementSpacing = 1 2;BinaryData = False"), spelled(9)),
        attached("HeaderSize = 1;ElementDataFile = s%01d.raw 0 3 1", ""),
        attached("HeaderSize = 1;ElementDataFile = LIST 3D;s0.raw", ""),
    ];
    let mut opened = 0;
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let mut bytes = random.choice(&originals).unwrap().clone();
        (0..random.u8(1..3)).for_each(|_| damage(&mut bytes, &mut random));
        let Ok(scan) = Scan::open(scratch.write("a.mha", bytes), &Progress::default()) else {
            continue;
        };
        opened += 1;
        let _ = (scan.header().notes(), scan.header().texts());
        let last = scan.grid().dims().map(|length| length - 1);
        let corner = scan.cropped(&VoxelBox { min: last, end: scan.grid().dims() }, &[]);
        let copies = [Ok(scan.without_header_text()), Ok(scan), corner];
        let Some(Ok(copy)) = random.choice(copies) else { continue };
        let out = Scratch::new();
        let saved = save(&copy, &out.path(random.choice(["b.mha", "b.mhd"]).unwrap()), &[]);
        assert_eq!(saved.stored_voxels(), copy.stored_voxels(), "seed {seed}");
    }
    assert!(opened > SEEDS / 10, "only {opened} opened");
}
