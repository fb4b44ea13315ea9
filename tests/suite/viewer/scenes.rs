//! Small scans whose every voxel is known. Voxels are 1 mm, so an index is also a world position.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use voxcarve_io::Scan;
use voxcarve_volume::{Encoding, Grid, Progress, Volume, VoxelBox};

use crate::support::{CommandExt, Scratch};

pub const DIMS: [usize; 3] = [48, 40, 40];
pub const PLATE: f64 = 200.0;
/// The planes of y that each plate fills. The anterior view looks from high y.
pub const NEAR: std::ops::Range<usize> = 30..34;
pub const FAR: std::ops::Range<usize> = 4..8;
/// What lies between the plates: too faint to see, but a brush that passed through would clear it.
pub const HAZE: f64 = 3.0;

pub fn volume(value: impl Fn([usize; 3]) -> f64 + Sync) -> Volume {
    Volume::from_fn(Grid::with_spacing(DIMS, [1.0; 3]).unwrap(), Encoding::U8, value)
}

/// Two parallel plates, of which the near one covers only x below 24.
pub fn plates() -> Volume {
    volume(|[x, y, z]| match y {
        _ if !(2..46).contains(&x) || !(2..38).contains(&z) => 0.0,
        _ if FAR.contains(&y) || NEAR.contains(&y) && x < 24 => PLATE,
        _ if (FAR.end..NEAR.start).contains(&y) && (12..28).contains(&z) => HAZE,
        _ => 0.0,
    })
}

pub fn write(scratch: &Scratch, name: &str, volume: &Volume) -> PathBuf {
    let path = scratch.path(name);
    Scan::from_volume(volume).save(&path, &[], &Progress::default()).unwrap();
    path
}

/// Two numbers of the Allen atlas, which a 32-bit float cannot tell apart.
pub const WIDE: [u32; 2] = [614_454_277, 614_454_278];

fn write_nrrd(scratch: &Scratch, name: &str, fields: &str, voxels: &[u8]) -> PathBuf {
    let header = format!(
        "NRRD0004\n{fields}space: right-anterior-superior\nspace origin: (0,0,0)\n\
         endian: little\nencoding: raw\n\n"
    );
    scratch.write(name, [header.as_bytes(), voxels].concat())
}

/// An NRRD file of uint32 labels, in bands of ten voxels along x, and then none.
pub fn write_numbers(scratch: &Scratch, name: &str, bands: &[u32]) -> PathBuf {
    let number = |[x, ..]: [usize; 3]| bands.get(x / 10).copied().unwrap_or(0).to_le_bytes();
    let voxels = Vec::from_iter(VoxelBox::whole(DIMS).voxels().flat_map(number));
    let fields = "type: uint32\ndimension: 3\nsizes: 48 40 40\n\
                  space directions: (1,0,0) (0,1,0) (0,0,1)\n";
    write_nrrd(scratch, name, fields, &voxels)
}

/// The number in each band of a label file.
pub fn read_numbers(path: &Path) -> [u32; 4] {
    let scan = Scan::open(path, &Progress::default()).unwrap();
    let mut numbers = Vec::new();
    scan.header().format().for_each_number(scan.stored_voxels(), |it| numbers.push(it as u32));
    [0, 10, 20, 30].map(|x| numbers[x])
}

/// A segmentation as 3D Slicer writes it. Its first layer has the liver below x = 20 and the kidney
/// from there to 30. Its second has a lesion from 15 to 25, which is label 1 too.
pub fn write_overlapping(scratch: &Scratch, name: &str) -> PathBuf {
    let labels = |[x, ..]: [usize; 3]| {
        [u8::from(x < 20) + 2 * u8::from((20..30).contains(&x)), (15..25).contains(&x).into()]
    };
    let voxels = Vec::from_iter(VoxelBox::whole(DIMS).voxels().flat_map(labels));
    let mut fields = "type: uint8\ndimension: 4\nsizes: 2 48 40 40\n\
                      kinds: list domain domain domain\n\
                      space directions: none (1,0,0) (0,1,0) (0,0,1)\n"
        .to_owned();
    let segments = [("liver", 0, 1, "1 0 0"), ("kidney", 0, 2, "0 1 0"), ("lesion", 1, 1, "0 0 1")];
    for (at, (name, layer, label, colour)) in segments.into_iter().enumerate() {
        fields += &format!(
            "Segment{at}_ID:={name}\nSegment{at}_Name:={name}\nSegment{at}_Layer:={layer}\n\
             Segment{at}_LabelValue:={label}\nSegment{at}_Color:={colour}\n"
        );
    }
    write_nrrd(scratch, name, &fields, &voxels)
}

/// The layer, number, name and voxels of each row that `stats` gives for labels of `scan.nii`.
pub fn segments_in(scratch: &Scratch, labels: &str) -> Value {
    let words = ["stats", "scan.nii", "--json", "--labels", labels];
    let rows: Vec<Value> =
        serde_json::from_str(&scratch.voxcarve().args(words).succeeds()).unwrap();
    rows.iter().map(|row| json!([row["layer"], row["label"], row["name"], row["voxels"]])).collect()
}

/// What [`segments_in`] gives for the file of [`write_overlapping`].
pub fn overlapping_segments() -> Value {
    json!([[0, 1, "liver", 32_000], [0, 2, "kidney", 16_000], [1, 1, "lesion", 16_000]])
}

pub fn read(path: &Path) -> Volume {
    Scan::open(path, &Progress::default()).unwrap().frame(0)
}

/// The voxels whose values differ.
pub fn differences(before: &Volume, after: &Volume) -> Vec<[usize; 3]> {
    before.grid().bounds().voxels().filter(|&at| before.value(at) != after.value(at)).collect()
}
