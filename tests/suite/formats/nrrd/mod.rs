//! NRRD files.

pub(super) mod damaged;
mod derived;
mod detached;
mod old_data;
mod reading;
mod saving;
mod segmentations;

use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use voxcarve_io::Scan;
use voxcarve_volume::{Progress, Volume};

/// The header of 24 one-byte voxels in a patient's space, without the `encoding` field.
const PLACED: &str = "type: uchar;dimension: 3;space: RAS;sizes: 2 3 4;\
                      space directions: (1,0,0) (0,2,0) (0,0,3);space origin: (5,6,7)";

/// A header of these lines, which are joined by semicolons, and what follows it.
fn file(lines: &str, data: impl AsRef<[u8]>) -> Vec<u8> {
    [format!("NRRD0005\n{}\n\n", lines.replace(';', "\n")).as_bytes(), data.as_ref()].concat()
}

pub(super) fn counting(count: u8) -> Vec<u8> {
    (0..count).collect()
}

pub(super) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A file's bytes, decompressed from where gzip starts.
pub(super) fn contents(path: &Path) -> Vec<u8> {
    let bytes = fs::read(path).unwrap();
    let Some(start) = bytes.windows(3).position(|three| three == [0x1f, 0x8b, 8]) else {
        return bytes;
    };
    let mut plain = bytes[..start].to_vec();
    GzDecoder::new(&bytes[start..]).read_to_end(&mut plain).unwrap();
    plain
}

fn header_text(path: &Path) -> String {
    let bytes = fs::read(path).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    format!("{}\n", text.split("\n\n").next().unwrap().trim_end())
}

pub(super) fn open(path: &Path) -> Scan {
    Scan::open(path, &Progress::default()).unwrap()
}

pub(super) fn refusal(path: &Path) -> String {
    Scan::open(path, &Progress::default()).unwrap_err().to_string()
}

/// Saves, and opens what was saved, which must have the checksum that the save gave.
#[track_caller]
pub(super) fn save(scan: &Scan, path: &Path, edited: &[(usize, Volume)]) -> Scan {
    let saved = scan.save(path, edited, &Progress::default()).unwrap();
    let again = open(path);
    assert_eq!(again.on_disk().unwrap().checksum(), saved.checksum());
    again
}

pub(super) fn values(scan: &Scan) -> Vec<f64> {
    let mut values = Vec::new();
    scan.header().format().for_each_number(scan.stored_voxels(), |value| values.push(value));
    values
}

/// A frame with one voxel changed.
pub(super) fn edit(
    scan: &Scan,
    frame: usize,
    voxel: [usize; 3],
    value: f64,
) -> [(usize, Volume); 1] {
    let old = scan.frame(frame);
    let value_at = |at| if at == voxel { value } else { old.value(at).unwrap() };
    [(frame, Volume::from_fn(*old.grid(), old.encoding(), value_at))]
}

/// The first three rows of the affine.
pub(super) fn rows(scan: &Scan) -> [[f64; 4]; 3] {
    [0, 1, 2].map(|row| [0, 1, 2, 3].map(|column| scan.grid().world_from_voxel()[(row, column)]))
}
