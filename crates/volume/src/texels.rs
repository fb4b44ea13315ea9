use crate::{Encoding, OutOfMemory, VoxelBox, check_room, try_copy, try_zeros};

/// The unsigned integer that holds one texel's bits.
pub trait Texel: bytemuck::Pod + Default + Ord + Into<u32> + Send + Sync {
    /// The low bits of `bits`.
    fn from_bits(bits: u32) -> Self;
}

macro_rules! impl_texel {
    ($($type:ty => $variant:ident),*) => {$(
        impl Texel for $type {
            #[inline]
            fn from_bits(bits: u32) -> Self {
                bits as Self
            }
        }

        impl From<Vec<$type>> for Texels {
            fn from(texels: Vec<$type>) -> Self {
                Self::$variant(texels)
            }
        }
    )*};
}
impl_texel!(u8 => Bits8, u16 => Bits16, u32 => Bits32);

/// An array of texels, x fastest. An [`Encoding`] says what the bits mean.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Texels {
    /// One byte each.
    Bits8(Vec<u8>),
    /// Two bytes each.
    Bits16(Vec<u16>),
    /// Four bytes each.
    Bits32(Vec<u32>),
}

/// Evaluates an expression with the typed vector inside a [`Texels`].
#[doc(hidden)]
#[macro_export]
macro_rules! with_texels {
    ($texels:expr, $name:ident => $body:expr) => {
        match $texels {
            $crate::Texels::Bits8($name) => $body,
            $crate::Texels::Bits16($name) => $body,
            $crate::Texels::Bits32($name) => $body,
        }
    };
}

impl Texels {
    /// `count` zero texels for an encoding.
    pub fn zeroed(encoding: Encoding, count: usize) -> Self {
        match encoding.texel_bytes() {
            1 => Self::Bits8(vec![0; count]),
            2 => Self::Bits16(vec![0; count]),
            _ => Self::Bits32(vec![0; count]),
        }
    }

    /// As [`Self::zeroed`], for an array that may not fit in memory.
    pub fn try_zeroed(encoding: Encoding, count: usize) -> Result<Self, OutOfMemory> {
        match encoding.texel_bytes() {
            1 => try_zeros(count).map(Self::Bits8),
            2 => try_zeros(count).map(Self::Bits16),
            _ => try_zeros(count).map(Self::Bits32),
        }
    }

    /// As [`Clone::clone`], for an array that may not fit in memory twice.
    #[doc(hidden)]
    pub fn try_clone(&self) -> Result<Self, OutOfMemory> {
        with_texels!(self, texels => Ok(try_copy(texels)?.into()))
    }

    /// The number of texels.
    pub fn len(&self) -> usize {
        with_texels!(self, texels => texels.len())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The size of one texel.
    pub fn texel_bytes(&self) -> usize {
        match self {
            Self::Bits8(_) => 1,
            Self::Bits16(_) => 2,
            Self::Bits32(_) => 4,
        }
    }

    /// The bits of one texel. Panics past the end, as a slice does.
    #[inline]
    #[doc(hidden)]
    pub fn bits(&self, offset: usize) -> u32 {
        match self {
            Self::Bits8(texels) => texels[offset].into(),
            Self::Bits16(texels) => texels[offset].into(),
            Self::Bits32(texels) => texels[offset],
        }
    }

    /// The texels in this machine's byte order.
    pub fn as_bytes(&self) -> &[u8] {
        with_texels!(self, texels => bytemuck::cast_slice(texels))
    }

    /// The texels in this machine's byte order, to write.
    pub fn as_bytes_mut(&mut self) -> &mut [u8] {
        with_texels!(self, texels => bytemuck::cast_slice_mut(texels))
    }

    /// A copy of one box of an array of size `dims`. Panics if the box is not inside it.
    #[doc(hidden)]
    pub fn read_box(&self, dims: [usize; 3], bounds: &VoxelBox) -> Self {
        let whole = VoxelBox::whole(dims);
        let width = bounds.size()[0];
        with_texels!(self, texels => {
            let mut part = Vec::with_capacity(bounds.voxel_count());
            for (y, z) in bounds.rows() {
                part.extend_from_slice(&texels[whole.offset_of([bounds.min[0], y, z])..][..width]);
            }
            part.into()
        })
    }

    /// As [`Self::read_box`], for a box that may not fit in memory.
    #[doc(hidden)]
    pub fn try_read_box(&self, dims: [usize; 3], bounds: &VoxelBox) -> Result<Self, OutOfMemory> {
        check_room(bounds.voxel_count() * self.texel_bytes())?;
        Ok(self.read_box(dims, bounds))
    }

    /// Overwrites one box of an array of size `dims` with the bytes of that box's texels. Panics if
    /// the box is not inside the array or `bytes` is too short.
    #[doc(hidden)]
    pub fn write_box(&mut self, dims: [usize; 3], bounds: &VoxelBox, bytes: &[u8]) {
        let whole = VoxelBox::whole(dims);
        let texel_bytes = self.texel_bytes();
        let row_bytes = bounds.size()[0] * texel_bytes;
        let target = self.as_bytes_mut();
        for (row, (y, z)) in bounds.rows().enumerate() {
            let start = whole.offset_of([bounds.min[0], y, z]) * texel_bytes;
            target[start..][..row_bytes].copy_from_slice(&bytes[row * row_bytes..][..row_bytes]);
        }
    }
}
