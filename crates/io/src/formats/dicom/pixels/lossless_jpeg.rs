//! Lossless JPEG (ITU-T T.81, annex H), which is how most archives compress CT and MR.
//!
//! `jpeg-decoder` has this coding too, but it carries its prediction across restart markers,
//! predicts from shifted samples after a point transform, and reads zeros past the end of the data.
//! Each gives wrong values and no error.

use super::PixelFormat;
use super::codec::{StreamHeader, corrupt, store, truncated, unsupported};
use super::jpeg::{Bits, Stream};
use crate::error::Cause;

const HUFFMAN_TABLES: u8 = 0xC4;
const RESTART_INTERVAL: u8 = 0xDD;

/// Codes of up to this many bits are found in one step.
const LOOKUP_BITS: u32 = 10;

pub(super) fn decode(
    stream: &Stream,
    header: &StreamHeader,
    format: &PixelFormat,
    pixels: &mut [u8],
) -> Result<(), Cause> {
    let scan = Scan::read(stream, header)?;
    let row_samples = header.columns * header.samples_per_pixel;
    let row_bytes = row_samples * format.sample_bytes();
    let mut above = vec![0; row_samples];
    let mut row = vec![0; row_samples];
    let mut coded = stream.coded;
    for interval in pixels.chunks_mut(scan.rows_per_interval * row_bytes) {
        let bytes = take_interval(&mut coded);
        let mut bits = Bits::new(&bytes);
        for (index, stored) in interval.chunks_exact_mut(row_bytes).enumerate() {
            scan.read_differences(&mut bits, &mut row)?;
            scan.add_predictions(&mut row, (index > 0).then_some(&above));
            store(row.iter().map(|sample| sample << scan.point_transform), format, stored);
            std::mem::swap(&mut row, &mut above);
        }
    }
    Ok(())
}

struct Scan {
    /// One for each sample of a pixel.
    tables: Vec<HuffmanTable>,
    predictor: u8,
    point_transform: u32,
    first_prediction: u16,
    rows_per_interval: usize,
}

impl Scan {
    fn read(stream: &Stream, header: &StreamHeader) -> Result<Self, Cause> {
        let [_, ref components @ .., predictor @ 1..=7, _, shift] = *stream.scan_header else {
            return Err(corrupt("its predictor is invalid"));
        };
        if components.len() != 2 * header.samples_per_pixel {
            return Err(unsupported("lossless JPEG with a scan for each colour"));
        }
        let point_transform = u32::from(shift & 15);
        if point_transform >= header.precision {
            return Err(corrupt("its point transform is invalid"));
        }
        let interval = stream.segments.iter().rev().find_map(|segment| match *segment {
            (RESTART_INTERVAL, &[high, low]) => Some(usize::from(u16::from_be_bytes([high, low]))),
            _ => None,
        });
        let interval =
            interval.filter(|&pixels| pixels > 0).unwrap_or(header.columns * header.rows);
        if interval % header.columns != 0 {
            return Err(corrupt("it restarts within a row"));
        }
        let tables = components.chunks(2).map(|pair| HuffmanTable::find(stream, pair[1] >> 4));
        Ok(Self {
            tables: tables.collect::<Result<_, _>>()?,
            predictor,
            point_transform,
            first_prediction: 1 << (header.precision - point_transform - 1),
            rows_per_interval: interval / header.columns,
        })
    }

    fn read_differences(&self, bits: &mut Bits, row: &mut [u16]) -> Result<(), Cause> {
        for (sample, table) in row.iter_mut().zip(self.tables.iter().cycle()) {
            *sample = table.read_difference(bits).ok_or_else(|| corrupt("a code is invalid"))?;
        }
        if bits.is_past_end() { Err(truncated()) } else { Ok(()) }
    }

    /// The first row of an interval has none above it. All sums are modulo 2¹⁶.
    fn add_predictions(&self, row: &mut [u16], above: Option<&[u16]>) {
        let step = self.tables.len();
        for index in 0..step {
            let prediction = above.map_or(self.first_prediction, |above| above[index]);
            row[index] = row[index].wrapping_add(prediction);
        }
        let Some(above) = above.filter(|_| self.predictor != 1) else {
            for first in 0..step {
                let mut left = 0_u16;
                for sample in row[first..].iter_mut().step_by(step) {
                    left = left.wrapping_add(*sample);
                    *sample = left;
                }
            }
            return;
        };
        for index in step..row.len() {
            let [left, up, corner] =
                [row[index - step], above[index], above[index - step]].map(i32::from);
            let prediction = match self.predictor {
                2 => up,
                3 => corner,
                4 => left + up - corner,
                5 => left + ((up - corner) >> 1),
                6 => up + ((left - corner) >> 1),
                _ => (left + up) >> 1,
            };
            row[index] = row[index].wrapping_add(prediction as u16);
        }
    }
}

/// A code stands for the number of bits in the difference that follows it.
#[derive(Clone, Copy)]
struct Code {
    length: u8,
    difference_bits: u8,
}

struct HuffmanTable {
    /// By the next [`LOOKUP_BITS`] bits.
    short_codes: Box<[Option<Code>; 1 << LOOKUP_BITS]>,
    /// Every code in rising order, with the least 16-bit pattern that starts with a later code.
    codes: Vec<(u32, Code)>,
}

impl HuffmanTable {
    fn find(stream: &Stream, wanted: u8) -> Result<Self, Cause> {
        let mut found = None;
        for &(marker, mut rest) in &stream.segments {
            while marker == HUFFMAN_TABLES
                && let Some(([name, counts @ ..], after)) = rest.split_first_chunk::<17>()
            {
                let total = counts.iter().map(|&count| usize::from(count)).sum();
                let (values, after) = after.split_at_checked(total).ok_or_else(truncated)?;
                if *name == wanted {
                    found = Some((counts, values));
                }
                rest = after;
            }
        }
        let table = found.and_then(|(counts, values)| Self::new(counts, values));
        table.ok_or_else(|| corrupt("its Huffman table is missing or invalid"))
    }

    fn new(counts: &[u8; 16], values: &[u8]) -> Option<Self> {
        let lengths = (1..).zip(counts).flat_map(|(length, &count)| vec![length; count.into()]);
        let mut table = Self { short_codes: Box::new([None; _]), codes: Vec::new() };
        let mut start = 0_u32;
        for (length, &difference_bits) in lengths.zip(values) {
            let code = Code { length, difference_bits };
            let end = start + (1 << (16 - length));
            if end > 1 << 16 || difference_bits > 16 {
                return None;
            }
            if u32::from(length) <= LOOKUP_BITS {
                let [first, last] = [start, end].map(|bits| (bits >> (16 - LOOKUP_BITS)) as usize);
                table.short_codes[first..last].fill(Some(code));
            }
            table.codes.push((end, code));
            start = end;
        }
        Some(table)
    }

    #[inline]
    fn read_difference(&self, bits: &mut Bits) -> Option<u16> {
        let next = bits.peek();
        let code = match self.short_codes[(next >> (64 - LOOKUP_BITS)) as usize] {
            Some(code) => code,
            None => self.codes.iter().find(|(end, _)| ((next >> 48) as u32) < *end)?.1,
        };
        if code.difference_bits == 16 {
            bits.position += usize::from(code.length);
            return Some(1 << 15);
        }
        bits.position += usize::from(code.length + code.difference_bits);
        let after_code = next << code.length;
        let value = (after_code >> 48) as u32 >> (16 - code.difference_bits);
        // A difference whose first bit is 0 is negative.
        let offset = if after_code >> 63 == 0 { (1 << code.difference_bits) - 1 } else { 0 };
        Some(value.wrapping_sub(offset) as u16)
    }
}

/// The coded bytes up to the next marker, without the zero that follows each 0xFF among them.
fn take_interval(coded: &mut &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while !coded.is_empty() {
        let plain = coded.iter().position(|&byte| byte == 0xFF).unwrap_or(coded.len());
        bytes.extend_from_slice(&coded[..plain]);
        *coded = &coded[plain..];
        while coded.starts_with(&[0xFF, 0xFF]) {
            *coded = &coded[1..];
        }
        let is_marker = coded.get(1) != Some(&0);
        *coded = coded.get(2..).unwrap_or_default();
        if is_marker {
            break;
        }
        bytes.push(0xFF);
    }
    bytes
}
