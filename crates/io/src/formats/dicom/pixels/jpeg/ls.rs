//! Greyscale JPEG-LS (ITU-T T.87), lossless or near-lossless.
//!
//! The decoder is our own, because the only crate in plain Rust takes twice as long as CharLS,
//! which other readers use.

use super::super::PixelFormat;
use super::super::codec::{StreamHeader, corrupt, store, truncated};
use super::Stream;
use super::bits::Bits;
use super::ls_contexts::{Context, RunContext};
use super::ls_parameters::Parameters;
use crate::error::Cause;

/// How many bits a run's length has, at each stage of adapting to long runs. The standard calls it J.
const RUN_BITS: [u32; 32] = [
    0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 9, 10, 11, 12, 13,
    14, 15,
];

pub(super) fn decode(
    stream: &Stream,
    header: &StreamHeader,
    format: &PixelFormat,
    pixels: &mut [u8],
) -> Result<(), Cause> {
    let parameters = Parameters::read(stream, header)?;
    let bytes = without_stuffed_bits(stream.coded);
    let mut decoder = Decoder::new(&parameters, Bits::new(&bytes));
    // Each row has one more sample at either end, which the edges are predicted from.
    let mut above = vec![0; header.columns + 2];
    let mut row = above.clone();
    for stored in pixels.chunks_exact_mut(header.columns * format.sample_bytes()) {
        above[header.columns + 1] = above[header.columns];
        row[0] = above[1];
        let is_valid = decoder.read_row(&mut row, &above).is_some();
        if decoder.bits.is_past_end() {
            return Err(truncated());
        }
        if !is_valid {
            return Err(corrupt("a code is invalid"));
        }
        store(row[1..].iter().map(|&sample| sample as u16), format, stored);
        std::mem::swap(&mut row, &mut above);
    }
    Ok(())
}

/// The coded bits up to the next marker, without the zero that follows each byte 0xFF.
fn without_stuffed_bits(coded: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(coded.len() + 1);
    let mut waiting = 0_u32;
    let mut waiting_count = 0;
    let mut follows_ff = false;
    for (index, &byte) in coded.iter().enumerate() {
        if byte == 0xFF && coded.get(index + 1).is_none_or(|&next| next >= 0x80) {
            break;
        }
        let count = 8 - u32::from(follows_ff);
        waiting = waiting << count | u32::from(byte);
        waiting_count += count;
        if waiting_count >= 8 {
            waiting_count -= 8;
            bytes.push((waiting >> waiting_count) as u8);
        }
        follows_ff = byte == 0xFF;
    }
    if waiting_count > 0 {
        bytes.push((waiting << (8 - waiting_count)) as u8);
    }
    bytes
}

/// Its methods return `None` for a code that no encoder writes.
struct Decoder<'a> {
    parameters: &'a Parameters,
    bits: Bits<'a>,
    contexts: [Context; 365],
    /// The first is for a run whose samples differ from the one above its end, and the second for a
    /// run whose samples are like it.
    run_contexts: [RunContext; 2],
    run_stage: usize,
}

impl<'a> Decoder<'a> {
    fn new(parameters: &'a Parameters, bits: Bits<'a>) -> Self {
        let contexts = [Context::new(parameters); _];
        let run_contexts = [false, true].map(|is_flat| RunContext::new(parameters, is_flat));
        Self { parameters, bits, contexts, run_contexts, run_stage: 0 }
    }

    fn read_row(&mut self, row: &mut [i32], above: &[i32]) -> Option<()> {
        let parameters = self.parameters;
        let end = row.len() - 1;
        let mut column = 1;
        let mut left = row[0];
        while column < end {
            let &[corner, up, ahead] = above[column - 1..].first_chunk()?;
            let context = 81 * parameters.region_of(ahead - up)
                + 9 * parameters.region_of(up - corner)
                + parameters.region_of(corner - left);
            if context == 0 {
                let length = self.read_run_length(end - column)?;
                row[column..][..length].fill(left);
                column += length;
                if column == end {
                    break;
                }
                left = self.read_end_of_run(left, above[column])?;
            } else {
                let prediction = (left + up - corner).max(left.min(up)).min(left.max(up));
                left = self.read_sample(context, prediction)?;
            }
            row[column] = left;
            column += 1;
        }
        Some(())
    }

    /// Opposite gradients share a context, with the sign of their errors turned.
    #[inline(always)]
    fn read_sample(&mut self, signed_context: i32, prediction: i32) -> Option<i32> {
        let parameters = self.parameters;
        let sign = signed_context >> 31 | 1;
        let context = &mut self.contexts[signed_context.unsigned_abs() as usize];
        let prediction = (prediction + sign * context.correction).max(0).min(parameters.greatest);
        let low_bits = context.low_bits();
        let code = read_golomb(&mut self.bits, low_bits, parameters.code_limit, parameters)?;
        let error = context.take_error(code, low_bits, parameters);
        Some(parameters.reconstruct(prediction, sign * error))
    }

    fn read_run_length(&mut self, most: usize) -> Option<usize> {
        let mut length = 0;
        while self.bits.take(1) == 1 {
            length += 1 << RUN_BITS[self.run_stage];
            if length <= most {
                self.run_stage = (self.run_stage + 1).min(RUN_BITS.len() - 1);
            }
            if length >= most {
                return Some(most);
            }
        }
        length += self.bits.take(RUN_BITS[self.run_stage]) as usize;
        (length <= most).then_some(length)
    }

    fn read_end_of_run(&mut self, left: i32, up: i32) -> Option<i32> {
        let parameters = self.parameters;
        let is_flat = (left - up).abs() <= parameters.near;
        let context = &mut self.run_contexts[usize::from(is_flat)];
        let low_bits = context.low_bits();
        let limit = parameters.code_limit - RUN_BITS[self.run_stage] - 1;
        let code = read_golomb(&mut self.bits, low_bits, limit, parameters)?;
        let error = context.take_error(code, low_bits, parameters);
        self.run_stage = self.run_stage.saturating_sub(1);
        Some(match is_flat {
            true => parameters.reconstruct(left, error),
            false => parameters.reconstruct(up, (up - left).signum() * error),
        })
    }
}

/// A number's high part in unary and then its low bits or, if that would pass `limit` bits, all of it.
#[inline(always)]
fn read_golomb(bits: &mut Bits, low_bits: u32, limit: u32, parameters: &Parameters) -> Option<i32> {
    let high = bits.peek().leading_zeros();
    bits.position += high as usize + 1;
    let code = if high + parameters.error_bits + 1 < limit {
        high << low_bits | bits.take(low_bits)
    } else {
        bits.take(parameters.error_bits) + 1
    };
    (high < limit && code <= parameters.error_count as u32 + 1).then_some(code as i32)
}
