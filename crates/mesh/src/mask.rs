//! The inside voxels as bits, and the edges and cubes that the surface passes through.
//!
//! Most of a volume is far from the surface. With a bit for each voxel, a few operations on words
//! pass over 64 such voxels.

use voxcarve_volume::{Progress, VoxelBox, try_zeros};

use crate::MeshError;
use crate::hidden::Hidden;
use crate::inside::InsideTest;
use crate::slices::each_slice;

const WORD_BITS: usize = u64::BITS as usize;

/// Which voxels of a box are inside and not hidden, with a border of outside ones all round. So the
/// box's first voxel is at `[1, 1, 1]`.
pub(crate) struct InsideMask {
    dims: [usize; 3],
    row_words: usize,
    /// Each row starts a word, with x rising from the lowest bit. Two empty slices follow the last,
    /// so that the neighbours of any voxel can be read.
    words: Vec<u64>,
}

impl InsideMask {
    /// `volume_box` is the whole volume's, and `bounds` the part of it to test.
    pub fn new(
        test: &InsideTest,
        volume_box: VoxelBox,
        bounds: VoxelBox,
        hidden: &Hidden,
        progress: &Progress,
    ) -> Result<Self, MeshError> {
        let [nx, ny, nz] = bounds.size();
        let dims = [nx + 2, ny + 2, nz + 2];
        let row_words = dims[0].div_ceil(WORD_BITS);
        let slice_words = row_words * dims[1];
        let mut words = try_zeros(slice_words * (dims[2] + 2))?;
        each_slice(words.chunks_mut(slice_words).skip(1).take(nz), progress, |z, slice| {
            let mut flags = vec![0; row_words * WORD_BITS];
            for (y, row) in slice.chunks_mut(row_words).skip(1).take(ny).enumerate() {
                let first = [bounds.min[0], bounds.min[1] + y, bounds.min[2] + z];
                test.flag_voxels(volume_box.offset_of(first), &mut flags[1..=nx]);
                if !hidden.is_empty() {
                    clear_hidden(&mut flags[1..=nx], first, hidden);
                }
                for (word, flags) in row.iter_mut().zip(flags.as_chunks().0) {
                    *word = packed(flags);
                }
            }
        })?;
        Ok(Self { dims, row_words, words })
    }

    /// Its size, with the border.
    pub fn dims(&self) -> [usize; 3] {
        self.dims
    }

    #[inline]
    pub fn is_inside(&self, [x, y, z]: [usize; 3]) -> bool {
        self.row(y, z)[x / WORD_BITS] >> (x % WORD_BITS) & 1 == 1
    }

    /// A row's words, and one more, which starts with a voxel of the border.
    #[inline]
    fn row(&self, y: usize, z: usize) -> &[u64] {
        &self.words[(z * self.dims[1] + y) * self.row_words..][..=self.row_words]
    }

    /// How many of the edges that start in a row the surface crosses.
    pub fn count_crossed_edges(&self, y: usize, z: usize) -> usize {
        let crossed = self.crossed_edges(y, z).flatten().filter(|&word| word != 0);
        crossed.map(|word| word.count_ones() as usize).sum()
    }

    /// Visits those edges by rising x and then axis, which is the order of the vertices. An edge
    /// leads from a voxel's centre to the next along its axis.
    #[inline]
    pub fn each_crossed_edge(&self, y: usize, z: usize, mut visit: impl FnMut(usize, usize)) {
        for (word, [along_x, along_y, along_z]) in self.crossed_edges(y, z).enumerate() {
            for bit in set_bits(along_x | along_y | along_z) {
                let axes =
                    along_x >> bit & 1 | (along_y >> bit & 1) << 1 | (along_z >> bit & 1) << 2;
                for axis in set_bits(axes) {
                    visit(word * WORD_BITS + bit, axis);
                }
            }
        }
    }

    /// For each word of a row and each axis, the voxels that differ from the next along it.
    #[inline]
    fn crossed_edges(&self, y: usize, z: usize) -> impl Iterator<Item = [u64; 3]> {
        let row = self.row(y, z);
        let next_in_y = self.row(y + 1, z);
        let next_in_z = self.row(y, z + 1);
        (0..self.row_words).map(move |word| {
            let here = row[word];
            [here ^ next_in_x(row, word), here ^ next_in_y[word], here ^ next_in_z[word]]
        })
    }

    /// Visits the cubes that start in a row and have corners on both sides of the surface, each with
    /// its x and its index in [`CASES`](crate::cases::CASES).
    #[inline]
    pub fn each_cut_cube(&self, y: usize, z: usize, mut visit: impl FnMut(usize, usize)) {
        let rows = [self.row(y, z), self.row(y + 1, z), self.row(y, z + 1), self.row(y + 1, z + 1)];
        for word in 0..self.row_words {
            let mut corners = [0; 8];
            for (index, row) in rows.iter().enumerate() {
                corners[2 * index] = row[word];
                corners[2 * index + 1] = next_in_x(row, word);
            }
            let cut = corners.iter().fold(0, |cut, corner| cut | (corner ^ corners[0]));
            for bit in set_bits(cut) {
                let case = corners.iter().rfold(0, |case, corner| case << 1 | corner >> bit & 1);
                visit(word * WORD_BITS + bit, case as usize);
            }
        }
    }
}

/// A word of a row, with each voxel replaced by the next.
#[inline]
fn next_in_x(row: &[u64], word: usize) -> u64 {
    row[word] >> 1 | row[word + 1] << (WORD_BITS - 1)
}

/// The places of a word's ones, lowest first.
#[inline]
fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then_some(word.trailing_zeros())?;
        word &= word - 1;
        Some(lowest as usize)
    })
}

/// Flags of 0 or 1 as bits, the first lowest.
#[inline]
fn packed(flags: &[u8; WORD_BITS]) -> u64 {
    /// Multiplying by this gathers the lowest bit of each of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let byte_of = |eight: [u8; 8]| u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56;
    flags.as_chunks().0.iter().rfold(0, |word, &eight| word << 8 | byte_of(eight))
}

/// Takes the hidden voxels out of a row that starts at the voxel `first`.
fn clear_hidden(flags: &mut [u8], [first_x, y, z]: [usize; 3], hidden: &Hidden) {
    for (flag, x) in flags.iter_mut().zip(first_x..) {
        if *flag == 1 && hidden.hides_voxel([x as f64, y as f64, z as f64].into()) {
            *flag = 0;
        }
    }
}
