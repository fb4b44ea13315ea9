use crate::Encoding;

/// The type of a voxel in a file or an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants explain themselves")]
pub enum VoxelType {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
    Rgb,
    Rgba,
    Complex64,
    Complex128,
}

pub(super) struct TypeInfo {
    pub voxel_type: VoxelType,
    pub name: &'static str,
    pub encoding: Encoding,
}

impl TypeInfo {
    const fn new(voxel_type: VoxelType, name: &'static str, encoding: Encoding) -> Self {
        Self { voxel_type, name, encoding }
    }
}

/// In the order of the variants, which index it.
pub(super) const TYPES: [TypeInfo; 14] = [
    TypeInfo::new(VoxelType::U8, "uint8", Encoding::U8),
    TypeInfo::new(VoxelType::I8, "int8", Encoding::I8Flipped),
    TypeInfo::new(VoxelType::U16, "uint16", Encoding::U16),
    TypeInfo::new(VoxelType::I16, "int16", Encoding::I16Flipped),
    TypeInfo::new(VoxelType::U32, "uint32", Encoding::U32InF32),
    TypeInfo::new(VoxelType::I32, "int32", Encoding::I32InF32),
    TypeInfo::new(VoxelType::U64, "uint64", Encoding::U64InF32),
    TypeInfo::new(VoxelType::I64, "int64", Encoding::I64InF32),
    TypeInfo::new(VoxelType::F32, "float32", Encoding::F32),
    TypeInfo::new(VoxelType::F64, "float64", Encoding::F32),
    TypeInfo::new(VoxelType::Rgb, "rgb", Encoding::Rgba8),
    TypeInfo::new(VoxelType::Rgba, "rgba", Encoding::Rgba8),
    TypeInfo::new(VoxelType::Complex64, "complex64", Encoding::F32),
    TypeInfo::new(VoxelType::Complex128, "complex128", Encoding::F32),
];

/// Evaluates an expression with `$name` as the Rust type of a [`VoxelType`].
macro_rules! with_voxel {
    ($type:expr, $name:ident => $body:expr) => {
        with_voxel!($type, $name, $body, U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, U64 u64,
            I64 i64, F32 f32, F64 f64, Rgb [u8; 3], Rgba [u8; 4], Complex64 [f32; 2],
            Complex128 [f64; 2])
    };
    ($type:expr, $name:ident, $body:expr, $($variant:ident $voxel:ty),*) => {
        match $type {
            $(VoxelType::$variant => {
                type $name = $voxel;
                $body
            })*
        }
    };
}
pub(super) use with_voxel;

impl VoxelType {
    /// NumPy's name for it, or `rgb` or `rgba`.
    pub fn name(self) -> &'static str {
        TYPES[self as usize].name
    }

    /// The type with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        TYPES.iter().find(|row| row.name == name).map(|row| row.voxel_type)
    }

    /// The size of one voxel.
    pub fn bytes(self) -> usize {
        with_voxel!(self, V => size_of::<V>())
    }

    /// The encoding of its texels.
    pub fn encoding(self) -> Encoding {
        TYPES[self as usize].encoding
    }

    /// The narrowest type that holds every texel of an encoding.
    pub fn holding(encoding: Encoding) -> Self {
        match encoding {
            Encoding::I8 => Self::I8,
            Encoding::I16 => Self::I16,
            Encoding::Rgba8 => Self::Rgba,
            _ => TYPES
                .iter()
                .find(|row| row.encoding == encoding)
                .map_or(Self::F32, |row| row.voxel_type),
        }
    }
}
