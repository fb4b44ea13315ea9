//! What a JPEG-LS stream says of its coding (ITU-T T.87, A.2.1 and C.2.4).

use super::super::codec::{StreamHeader, corrupt, unsupported};
use super::Stream;
use crate::error::Cause;

const PRESETS: u8 = 0xF8;
const RESTART_INTERVAL: u8 = 0xDD;
const DEFAULT_RESET: i32 = 64;

pub(super) struct Parameters {
    /// The greatest sample.
    pub greatest: i32,
    /// The most by which a sample may be off. 0 is lossless.
    pub near: i32,
    /// After how many samples a context's sums are halved.
    pub reset: i32,
    /// How many different errors there are, and the bits that hold one.
    pub error_count: i32,
    pub error_bits: u32,
    /// The most bits in a sample's code.
    pub code_limit: u32,
    /// The quantised value, from -4 to 4, of each gradient from `-greatest` to `greatest`.
    regions: Vec<i8>,
}

impl Parameters {
    pub fn read(stream: &Stream, header: &StreamHeader) -> Result<Self, Cause> {
        let has_restarts = |&(marker, interval): &(u8, &[u8])| {
            marker == RESTART_INTERVAL && interval.iter().any(|&byte| byte != 0)
        };
        let is_plain = header.samples_per_pixel == 1 && !stream.segments.iter().any(has_restarts);
        let (&[1, _, 0, near, _, 0], true) = (stream.scan_header, is_plain) else {
            return Err(unsupported("JPEG-LS with colours, restarts or a mapping table"));
        };
        let near = i32::from(near);
        let [greatest, first, second, third, reset] = presets(stream);
        let widest = (1 << header.precision) - 1;
        let greatest = greatest.unwrap_or(widest);
        let defaults = default_thresholds(greatest, near);
        let allowed = |default: i32, least: i32| match (least..=greatest).contains(&default) {
            true => default,
            false => least,
        };
        let first = first.unwrap_or(allowed(defaults[0], near + 1));
        let second = second.unwrap_or(allowed(defaults[1], first));
        let third = third.unwrap_or(allowed(defaults[2], second));
        let reset = reset.unwrap_or(DEFAULT_RESET);
        let thresholds = [near + 1, first, second, third];
        if !thresholds.is_sorted() || third > greatest || greatest > widest || reset < 3 {
            return Err(corrupt("its coding parameters are invalid"));
        }
        let error_count = (greatest + 2 * near) / (2 * near + 1) + 1;
        let sample_bits = bits_to_count(greatest + 1).max(2);
        Ok(Self {
            greatest,
            near,
            reset,
            error_count,
            error_bits: bits_to_count(error_count),
            code_limit: 2 * (sample_bits + sample_bits.max(8)),
            regions: regions(thresholds, greatest),
        })
    }

    #[inline(always)]
    pub fn region_of(&self, gradient: i32) -> i32 {
        self.regions[(gradient + self.greatest) as usize].into()
    }

    /// Errors wrap around the range of the samples.
    #[inline(always)]
    pub fn reconstruct(&self, prediction: i32, error: i32) -> i32 {
        let step = 2 * self.near + 1;
        let mut sample = prediction + error * step;
        if sample < -self.near {
            sample += self.error_count * step;
        } else if sample > self.greatest + self.near {
            sample -= self.error_count * step;
        }
        sample.max(0).min(self.greatest)
    }
}

/// The greatest sample, three thresholds and the reset, where the stream sets them.
fn presets(stream: &Stream) -> [Option<i32>; 5] {
    let numbers = stream.segments.iter().rev().find_map(|segment| match *segment {
        (PRESETS, [1, numbers @ ..]) => Some(numbers.as_chunks().0),
        _ => None,
    });
    std::array::from_fn(|index| {
        let number = u16::from_be_bytes(*numbers?.get(index)?);
        (number != 0).then_some(number.into())
    })
}

fn default_thresholds(greatest: i32, near: i32) -> [i32; 3] {
    [(3, 2, 3), (7, 3, 5), (21, 4, 7)].map(|(for_bytes, least, for_near)| {
        if greatest >= 128 {
            let factor = (greatest.min(4095) + 128) / 256;
            factor * (for_bytes - least) + least + for_near * near
        } else {
            (for_bytes / (256 / (greatest + 1)) + for_near * near).max(least)
        }
    })
}

fn regions(thresholds: [i32; 4], greatest: i32) -> Vec<i8> {
    let mut regions = vec![0; 2 * greatest as usize + 1];
    for (region, threshold) in (1..).zip(thresholds) {
        regions[(greatest + threshold) as usize..].fill(region);
        regions[..=(greatest - threshold) as usize].fill(-region);
    }
    regions
}

fn bits_to_count(count: i32) -> u32 {
    (count as u32).next_power_of_two().trailing_zeros()
}
