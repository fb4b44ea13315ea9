//! Opening and saving files, and the commands that do little else.

#[cfg(target_os = "linux")]
mod access;
mod apply;
mod bad_input;
mod batch;
mod compare;
mod convert;
mod jobs;
mod label_colours;
mod label_placement;
mod labels;
mod odd_headers;
mod outputs;
mod pairs;
mod real_scans;
mod saving;
#[cfg(unix)]
mod terminal;
mod volumes;

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use nalgebra::Matrix4;
use serde_json::{Value, json};
use voxcarve_io::Scan;
use voxcarve_volume::Progress;

use crate::support::{CommandExt, Scratch};

pub const UINT8: i16 = 2;
const INT16: i16 = 4;
const INT32: i16 = 8;
const FLOAT32: i16 = 16;
const FLOAT64: i16 = 64;

/// A little-endian NIfTI-1 file, made from the standard's offsets and not by the code under test.
#[derive(Clone)]
pub struct Nii(Vec<u8>);

impl Nii {
    /// With an identity sform.
    pub fn new<T: bytemuck::Pod>(shape: &[i16], datatype: i16, voxels: &[T]) -> Self {
        Self([&[0; 352], bytemuck::cast_slice(voxels)].concat())
            .with(0, &[348_i32])
            .with(40, &[shape.len() as i16])
            .with(42, shape)
            .with(70, &[datatype, 8 * size_of::<T>() as i16])
            .with(76, &[1.0_f32; 8])
            .with(108, &[352.0_f32, 1.0, 0.0])
            .with(344, b"n+1\0")
            .with_sform(&Matrix4::identity())
    }

    /// 4 x 5 x 6 int16 voxels that count up from 0.
    fn ramp() -> Self {
        Self::new(&[4, 5, 6], INT16, &Vec::from_iter(0..120_i16))
    }

    fn with<T: bytemuck::Pod>(mut self, offset: usize, values: &[T]) -> Self {
        self.0[offset..][..size_of_val(values)].copy_from_slice(bytemuck::cast_slice(values));
        self
    }

    fn with_sform(self, affine: &Matrix4<f64>) -> Self {
        self.with(254, &[1_i16]).with(280, &affine.cast::<f32>().transpose().as_slice()[..12])
    }

    /// With a qform along the world's axes.
    fn with_qform(self, spacing: [f32; 3], origin: [f32; 3]) -> Self {
        self.with(252, &[1_i16]).with(80, &spacing).with(268, &origin)
    }

    fn with_sform_code(self, code: i16) -> Self {
        self.with(254, &[code])
    }

    /// With one comment of up to 24 bytes.
    fn with_extension(mut self, text: &[u8]) -> Self {
        self.0.splice(352..352, [0; 32]);
        self.with(108, &[384.0_f32]).with(348, &[1, 32, 6_i32]).with(360, text)
    }
}

impl AsRef<[u8]> for Nii {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// The last `count` numbers in a file.
pub fn last_voxels<T: bytemuck::Pod>(path: impl AsRef<Path>, count: usize) -> Vec<T> {
    let bytes = contents(path);
    bytemuck::pod_collect_to_vec(&bytes[bytes.len() - count * size_of::<T>()..])
}

/// A file's bytes, or those of the first gzip member if it is named so.
fn contents(path: impl AsRef<Path>) -> Vec<u8> {
    let bytes = fs::read(&path).unwrap();
    if !path.as_ref().extension().unwrap().eq_ignore_ascii_case("gz") {
        return bytes;
    }
    let mut plain = Vec::new();
    GzDecoder::new(bytes.as_slice()).read_to_end(&mut plain).unwrap();
    plain
}

fn gzip(plain: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(plain.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
fn open(path: impl AsRef<Path>) -> Scan {
    Scan::open(path, &Progress::default()).unwrap()
}

fn read_json(path: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[track_caller]
fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&command.arg("--json").succeeds()).unwrap()
}

/// `apply` with a recipe of these edits and these further words, on the CPU unless they say.
fn apply(scratch: &Scratch, edits: Value, words: &str) -> Command {
    scratch.write("recipe.json", json!({"version": 1, "edits": edits}).to_string());
    let mut command = scratch.voxcarve();
    command.args(["apply", "recipe.json"]).args(words.split_whitespace());
    if !words.contains("--backend") {
        command.args(["--backend", "cpu"]);
    }
    command
}

/// An edit of the voxel at a point.
fn at_point(point_mm: [f64; 3], action: Value) -> Value {
    json!({"where": {"stroke": {"points_mm": [point_mm], "radius_mm": 0.2}}, "do": action})
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    assert!(
        parts.iter().all(|part| message.contains(part)),
        "{parts:?} are not all in {message:?}"
    );
}

/// An affine along the world's axes.
fn placed(steps: [f64; 3], origin: [f64; 3]) -> Matrix4<f64> {
    Matrix4::new_nonuniform_scaling(&steps.into()).append_translation(&origin.into())
}

/// The affines and sizes of one 4 x 5 x 6 grid of 1 x 2 x 3 mm voxels, in all 48 axis orders.
fn axis_orders() -> impl Iterator<Item = ([i16; 3], Matrix4<f64>)> {
    const ORDERS: [[usize; 3]; 6] =
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    (0..48).map(|index| {
        let order = ORDERS[index / 8];
        let mut affine = Matrix4::zeros();
        for (axis, world) in order.into_iter().enumerate() {
            let step = (world + 1) as f64;
            let flip = (index >> axis & 1) as f64;
            affine[(world, axis)] = step * (1.0 - 2.0 * flip);
            affine[(world, 3)] = step * flip * (world + 3) as f64;
        }
        affine[(3, 3)] = 1.0;
        (order.map(|world| world as i16 + 4), affine)
    })
}

/// The world position of each voxel, in file order.
fn positions([nx, ny, nz]: [i16; 3], affine: Matrix4<f64>) -> impl Iterator<Item = [f64; 3]> {
    (0..nx * ny * nz).map(move |at| {
        let voxel = [at % nx, at / nx % ny, at / (nx * ny)].map(f64::from);
        affine.transform_point(&voxel.into()).into()
    })
}
