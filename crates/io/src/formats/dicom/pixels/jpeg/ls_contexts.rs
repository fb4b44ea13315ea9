//! What a JPEG-LS decoder learns of its errors as it goes (ITU-T T.87, A.5 to A.7).

use super::ls_parameters::Parameters;

/// For samples with like gradients around them. The standard calls the fields A, B, C and N.
#[derive(Clone, Copy)]
pub(super) struct Context {
    magnitudes: u64,
    bias: i32,
    pub correction: i32,
    count: i32,
}

impl Context {
    pub fn new(parameters: &Parameters) -> Self {
        Self { magnitudes: first_magnitude(parameters), bias: 0, correction: 0, count: 1 }
    }

    #[inline(always)]
    pub fn low_bits(&self) -> u32 {
        bits_of_mean(self.magnitudes, self.count)
    }

    /// Turns a code into its error, and learns from that.
    #[inline(always)]
    pub fn take_error(&mut self, code: i32, low_bits: u32, parameters: &Parameters) -> i32 {
        // Odd codes are negative errors, or positive ones where negative errors are the likelier.
        let is_turned = (low_bits | parameters.near as u32) == 0 && 2 * self.bias <= -self.count;
        let error = (code >> 1) ^ -((code & 1) ^ i32::from(is_turned));
        self.magnitudes += u64::from(error.unsigned_abs());
        self.bias += error * (2 * parameters.near + 1);
        if self.count == parameters.reset {
            self.magnitudes >>= 1;
            self.bias >>= 1;
            self.count >>= 1;
        }
        self.count += 1;
        // The bias moves at random, so branching on it would be slow.
        let step = i32::from(self.bias > 0) - i32::from(self.bias <= -self.count);
        self.bias = (self.bias - step * self.count).max(1 - self.count).min(0);
        self.correction = (self.correction + step).clamp(-128, 127);
        error
    }
}

/// For samples that end a run.
pub(super) struct RunContext {
    /// Whether the sample above is like those of the run, so that the error cannot be 0.
    is_flat: bool,
    magnitudes: u64,
    negative_count: i32,
    count: i32,
}

impl RunContext {
    pub fn new(parameters: &Parameters, is_flat: bool) -> Self {
        Self { is_flat, magnitudes: first_magnitude(parameters), negative_count: 0, count: 1 }
    }

    pub fn low_bits(&self) -> u32 {
        let extra = if self.is_flat { self.count / 2 } else { 0 };
        bits_of_mean(self.magnitudes + extra as u64, self.count)
    }

    /// Turns a code into its error, and learns from that.
    pub fn take_error(&mut self, code: i32, low_bits: u32, parameters: &Parameters) -> i32 {
        let flat = i32::from(self.is_flat);
        let is_odd = (code + flat) % 2 == 1;
        let magnitude = (code + flat + 1) / 2;
        let odd_is_negative = low_bits != 0 || 2 * self.negative_count >= self.count;
        let error = if is_odd == odd_is_negative { -magnitude } else { magnitude };
        self.negative_count += i32::from(error < 0);
        self.magnitudes += ((code + 1 - flat) / 2) as u64;
        if self.count == parameters.reset {
            self.magnitudes >>= 1;
            self.negative_count >>= 1;
            self.count >>= 1;
        }
        self.count += 1;
        error
    }
}

fn first_magnitude(parameters: &Parameters) -> u64 {
    ((parameters.error_count + 32) / 64).max(2) as u64
}

/// The least shift that takes `count` up to `sum`.
#[inline(always)]
fn bits_of_mean(sum: u64, count: i32) -> u32 {
    let count = count as u64;
    let shift = (sum | 1).ilog2().saturating_sub((count | 1).ilog2());
    shift + u32::from(count << shift < sum)
}
