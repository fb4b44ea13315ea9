//! Reads coded data bit by bit.

pub(in super::super) struct Bits<'a> {
    bytes: &'a [u8],
    pub position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// At least the next 57 bits, from the highest down, with zeros past the end.
    #[inline]
    pub fn peek(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let word = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 8];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        u64::from_be_bytes(word) << (self.position % 8)
    }

    /// The next `count` bits, up to 32.
    #[inline]
    pub fn take(&mut self, count: u32) -> u32 {
        let taken = self.peek() >> 32 >> (32 - count);
        self.position += count as usize;
        taken as u32
    }

    pub fn is_past_end(&self) -> bool {
        self.position > 8 * self.bytes.len()
    }
}
