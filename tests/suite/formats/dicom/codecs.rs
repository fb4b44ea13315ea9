//! The compressions that pydicom cannot write without more packages.

use super::files::*;
use super::{open, refusal, values};
use crate::support::Scratch;

/// From CharLS: 8 x 6 pixels of 16 bits, which rise by 37 from -900.
const JPEG_LS: &str = "ffd8fff7000b100006000801011100fff8000d01ffff0012004301140040ffda000801010000000038\
    344988f22c87419fcf72844a8912348942a044ac9d3e9e4ea716d69123265a40080200804020064fca1615d5955512\
    364ea6a4a2a09e9e9100ffd9";

/// From OpenJPEG: 32 x 32 signed pixels of 12 bits, whose rows rise by 37 from -900.
const JPEG_2000: &str = "ff4fff5100290000000000200000002000000000000000000000002000000020000000000000000000\
    018b0101ff52000c00000001000504040001ff5c00134060686870686870686870686870686870ff90000a00000000\
    004a0001ff93c7ec0607247fa1fb010002efa0fcc1000b3c65fea07e00c0037fb42949efa03ed0903da6342ff954b0\
    33dda01f50689dac294100c318060c850f9593ffd9";

/// From libjpeg: 8 x 6 pixels of 100.
const BASELINE: &str = "ffd8ffdb004300010101010101010101010101010101010101010101010101010101010101010101\
    01010101010101010101010101010101010101010101010101010101010101ffc0000b080006000801011100ffc400\
    14000100000000000000000000000000000008ffc40014100100000000000000000000000000000000ffda00080101\
    00003f000fbfffd9";

fn from_hex(hex: &str) -> Vec<u8> {
    let byte = |at: usize| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
    (0..hex.len()).step_by(2).map(byte).collect()
}

fn jpeg_2000() -> Elements {
    let slice = Elements::slice(1, 0).with_number(ROW_COUNT, 32).with_number(COLUMN_COUNT, 32);
    slice.with_fragments("4.90", &[&from_hex(JPEG_2000)])
}

fn baseline() -> Elements {
    let slice = Elements::slice(1, 0).with_number(BITS_ALLOCATED, 8);
    slice.with_fragments("4.50", &[&from_hex(BASELINE)])
}

/// One slice in each compression.
pub fn compressed_slices() -> Vec<Elements> {
    let mut rle = [2, 64, 66].map(u32::to_le_bytes).concat();
    rle.resize(64, 0);
    rle.extend([209, 1, 1, 5, 6, 211, 7]);
    let compressed = |syntax, data: Vec<u8>| Elements::slice(1, 0).with_fragments(syntax, &[&data]);
    vec![
        compressed("5", rle),
        compressed("4.57", lossless_jpeg(&noise(), 4, 0, 2)),
        compressed("4.80", from_hex(JPEG_LS)),
        jpeg_2000(),
        baseline(),
    ]
}

/// Random pixels. The first is 0, which differs from its prediction by 32768.
/// That is the special case in which no extra bits follow the code.
fn noise() -> Vec<i16> {
    let mut random = fastrand::Rng::with_seed(1);
    let others = (1..PIXELS).map(|_| random.i16(..) >> random.u32(..16));
    [0].into_iter().chain(others).collect()
}

/// Encodes as in annex H of T.81. A difference of `n` bits gets the code of `n` ones and a zero, so
/// that long codes occur too. The exception is 16 bits, which get the longest code.
fn lossless_jpeg(pixels: &[i16], predictor: u8, shift: u8, rows_per_interval: usize) -> Vec<u8> {
    let mut stream = vec![0xFF, 0xD8, 0xFF, 0xC3, 0, 11, 16, 0, ROWS as u8, 0, COLUMNS as u8];
    stream.extend([1, 1, 0x11, 0, 0xFF, 0xC4, 0, 36, 0]);
    stream.extend([1; 15].into_iter().chain([2]).chain(0..=16));
    stream.extend([0xFF, 0xDD, 0, 4, 0, (rows_per_interval * COLUMNS) as u8]);
    stream.extend([0xFF, 0xDA, 0, 8, 1, 1, 0, predictor, 0, shift]);
    for (interval, pixels) in pixels.chunks(rows_per_interval * COLUMNS).enumerate() {
        let sample = |index: usize| i32::from(pixels[index] as u16 >> shift);
        let mut bits = String::new();
        for index in 0..pixels.len() {
            let prediction = match (index % COLUMNS, index / COLUMNS) {
                (0, 0) => 1 << (15 - shift),
                (_, 0) => sample(index - 1),
                (0, _) => sample(index - COLUMNS),
                _ => {
                    let [a, b, c] = [1, COLUMNS, COLUMNS + 1].map(|back| sample(index - back));
                    let all =
                        [a, b, c, a + b - c, a + ((b - c) >> 1), b + ((a - c) >> 1), (a + b) / 2];
                    all[usize::from(predictor) - 1]
                }
            };
            let difference = (sample(index) - prediction) as i16;
            let length = 16 - difference.unsigned_abs().leading_zeros() as usize;
            bits += &"1".repeat(length);
            if length < 16 {
                bits += "0";
                bits += &format!("{:016b}", difference - i16::from(difference < 0))[16 - length..];
            }
        }
        for start in (0..bits.len()).step_by(8) {
            let byte = u8::from_str_radix(&format!("{:1<8.8}", &bits[start..]), 2).unwrap();
            stream.extend([byte].into_iter().chain((byte == 0xFF).then_some(0)));
        }
        stream.extend([0xFF, 0xD0 + interval as u8]);
    }
    *stream.last_mut().unwrap() = 0xD9;
    stream
}

#[test]
fn lossless_jpeg_has_seven_predictors_a_point_transform_and_restarts() {
    let scratch = Scratch::new();
    for predictor in 1..=7 {
        for (shift, rows_per_interval) in [(0, ROWS), (0, 2), (3, 4)] {
            let stream = lossless_jpeg(&noise(), predictor, shift, rows_per_interval);
            let slice = Elements::slice(1, 0).with_fragments("4.57", &[&stream]);
            let scan = open(&scratch.write("slice", slice.file())).unwrap();
            let expected = Vec::from_iter(noise().iter().map(|value| value >> shift << shift));
            assert_eq!(values(&scan), expected, "{predictor} {shift} {rows_per_interval}");
        }
    }
}

#[test]
fn signed_jpeg_2000_and_baseline_jpeg_have_their_values() {
    let scratch = Scratch::new();
    let scan = open(&scratch.write("slice", jpeg_2000().file())).unwrap();
    assert_eq!(values(&scan), Vec::from_iter((0..1024).map(|index| index / 32 * 37 - 900)));
    let scan = open(&scratch.write("slice", baseline().file())).unwrap();
    assert_eq!(scan.stored_voxels(), [100; PIXELS]);
}

#[test]
fn a_frame_may_be_in_several_fragments() {
    let scratch = Scratch::new();
    let stream = from_hex(JPEG_LS);
    let (start, rest) = stream.split_at(40);
    let frames = Elements::slice(1, 0).with(FRAME_COUNT, "IS", "2");
    let file = frames.with_fragments("4.80", &[start, rest, &stream]).file();
    let expected = Vec::from_iter((0..96).map(|index| index % 48 * 37 - 900));
    assert_eq!(values(&open(&scratch.write("frames", file)).unwrap()), expected);
}

#[test]
fn a_stream_of_another_size_than_the_headers_is_refused() {
    let scratch = Scratch::new();
    for slice in compressed_slices() {
        let cause = refusal(&scratch.write("slice", slice.with_number(ROW_COUNT, 40).file()));
        assert!(cause.contains("the pixel data cannot be read"), "{cause}");
    }
}

#[test]
fn a_stream_that_ends_early_in_a_whole_file_is_refused() {
    let scratch = Scratch::new();
    for (syntax, stream) in
        [("4.70", lossless_jpeg(&noise(), 1, 0, ROWS)), ("4.80", from_hex(JPEG_LS))]
    {
        let slice = Elements::slice(1, 0).with_fragments(syntax, &[&stream[..stream.len() - 12]]);
        let cause = refusal(&scratch.write("slice", slice.file()));
        assert!(cause.contains("a compressed frame is truncated"), "{cause}");
    }
}
