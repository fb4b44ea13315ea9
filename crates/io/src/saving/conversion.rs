//! Voxels that a format cannot hold as they are: its files have no slope and intercept, or lack
//! their type or their byte order. They are written as their values, in the smallest type that
//! holds those.

use voxcarve_volume::{ByteOrder, Scaling, VoxelFormat, VoxelType};

use crate::error::Cause;
use crate::formats::{Capacity, Format};
use crate::layout::Layout;

/// In the order in which they are tried, each with its least and its greatest value.
const INTEGER_TYPES: [(VoxelType, f64, f64); 5] = [
    (VoxelType::U8, 0.0, u8::MAX as f64),
    (VoxelType::I16, i16::MIN as f64, i16::MAX as f64),
    (VoxelType::U16, 0.0, u16::MAX as f64),
    (VoxelType::I32, i32::MIN as f64, i32::MAX as f64),
    (VoxelType::U32, 0.0, u32::MAX as f64),
];

/// From here on, an `f64` may already have rounded a 64-bit integer.
const EXACT_INTEGERS: f64 = (1_u64 << 53) as f64;

/// Float32 serves scaled values if it moves none by more than this share of a stored step.
const HARMLESS_STEP: f64 = 1.0 / 64.0;

impl Capacity {
    pub fn has_type(self, voxel_type: VoxelType) -> bool {
        self.voxel_types.is_none_or(|types| types.contains(&voxel_type))
    }

    /// Whether at most the byte order has to change.
    pub fn holds_values_of(self, layout: &Layout) -> bool {
        let holds_scaling = self.has_scaling || layout.scaling == Scaling::IDENTITY;
        holds_scaling && self.has_type(layout.format.voxel_type)
    }
}

/// What is known of the values that a type must hold.
#[derive(Clone, Copy)]
pub(super) struct ValueRange {
    least: f64,
    greatest: f64,
    are_whole: bool,
    /// The most that float32 would move one of them.
    float32_error: f64,
}

impl ValueRange {
    pub const NONE: Self = Self {
        least: f64::INFINITY,
        greatest: f64::NEG_INFINITY,
        are_whole: true,
        float32_error: 0.0,
    };

    pub fn of(voxels: &[u8], layout: &Layout) -> Self {
        let mut values = Self::NONE;
        layout.format.for_each_number(voxels, |stored| {
            let value = layout.scaling.value(stored);
            values = values.with(Self {
                least: value,
                greatest: value,
                are_whole: value == f64::from(value as i32) || value.fract() == 0.0,
                float32_error: (f64::from(value as f32) - value).abs(),
            });
        });
        values
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            greatest: self.greatest.max(other.greatest),
            are_whole: self.are_whole && other.are_whole,
            float32_error: self.float32_error.max(other.float32_error),
        }
    }

    fn magnitude(self) -> f64 {
        self.greatest.max(-self.least)
    }
}

/// The layout in which `format` holds these voxels, and what to tell the user of the change.
pub(super) fn converted_layout(
    layout: &Layout,
    format: &dyn Format,
    capacity: Capacity,
    survey: impl FnOnce() -> Result<ValueRange, Cause>,
) -> Result<(Layout, Option<String>), Cause> {
    let byte_order = capacity.byte_order.unwrap_or(layout.format.byte_order);
    let mut converted = layout.clone();
    converted.format.byte_order = byte_order;
    if capacity.holds_values_of(layout) {
        return Ok((converted, None));
    }
    let refusal = |what: String| {
        Cause::Unsupported(format!("{} cannot hold {what}; save as .nii.gz", format.name()))
    };
    let old_type = layout.format.voxel_type;
    if !is_scalar(old_type) {
        return Err(refusal(format!("these {} voxels", old_type.name())));
    }
    let values = survey()?;
    let Some(new_type) = choose_type(layout, values, capacity) else {
        return Err(refusal(format!("values from {} to {}", values.least, values.greatest)));
    };
    let lacking = match layout.scaling != Scaling::IDENTITY && !capacity.has_scaling {
        true => "slope and intercept",
        false => old_type.name(),
    };
    let outcome = match new_type {
        VoxelType::F32 if values.float32_error > 0.0 => {
            format!("rounded to float32, by at most {:.1e}", values.float32_error)
        }
        _ => format!("written unchanged as {}", new_type.name()),
    };
    let note = format!("{} has no {lacking}, so the values were {outcome}", format.name());
    Ok((converted.retyped(new_type), Some(note)))
}

pub(super) fn is_scalar(voxel_type: VoxelType) -> bool {
    use VoxelType::{Complex64, Complex128, Rgb, Rgba};
    !matches!(voxel_type, Rgb | Rgba | Complex64 | Complex128)
}

fn choose_type(layout: &Layout, values: ValueRange, capacity: Capacity) -> Option<VoxelType> {
    let old_type = layout.format.voxel_type;
    let is_float = matches!(old_type, VoxelType::F32 | VoxelType::F64);
    if !is_float && values.magnitude() >= EXACT_INTEGERS {
        return None;
    }
    let integer_types = INTEGER_TYPES.into_iter().filter(|&(voxel_type, least, greatest)| {
        // A CT that happens to be dark should still take bright edits.
        let is_narrower = voxel_type == VoxelType::U8 && old_type.bytes() > 1;
        values.are_whole && !is_narrower && least <= values.least && values.greatest <= greatest
    });
    let harmless_error = match old_type {
        _ if values.are_whole => 0.0,
        VoxelType::F32 => values.magnitude() * f64::from(f32::EPSILON),
        VoxelType::F64 => 0.0,
        _ => layout.scaling.slope.abs() * HARMLESS_STEP,
    };
    let close_float32 = (values.float32_error <= harmless_error).then_some(VoxelType::F32);
    let mut types = Vec::from_iter(close_float32.into_iter().chain([VoxelType::F64]));
    // Floats stay floats and integers stay integers, where they can.
    let place = if is_float { types.len() } else { 0 };
    types.splice(place..place, integer_types.map(|(voxel_type, ..)| voxel_type));
    // Whole numbers may be labels, which must never be rounded.
    if !values.are_whole && values.float32_error.is_finite() {
        types.push(VoxelType::F32);
    }
    types.into_iter().find(|&voxel_type| capacity.has_type(voxel_type))
}

/// The same values as `to` stores them.
pub(super) fn convert(mut voxels: Vec<u8>, from: &Layout, to: &Layout) -> Vec<u8> {
    if from.format.voxel_type == to.format.voxel_type && from.scaling == to.scaling {
        from.format.reorder(&mut voxels, to.format.byte_order);
        return voxels;
    }
    let count = voxels.len() / from.bytes_per_voxel();
    let mut converted = Vec::with_capacity(count * to.bytes_per_voxel());
    from.format.for_each_number(&voxels, |stored| {
        let stored = to.scaling.stored(from.scaling.value(stored));
        append(&mut converted, stored, to.format.voxel_type);
    });
    let native = VoxelFormat { byte_order: ByteOrder::NATIVE, ..to.format };
    native.reorder(&mut converted, to.format.byte_order);
    converted
}

#[inline]
fn append(voxels: &mut Vec<u8>, stored: f64, voxel_type: VoxelType) {
    // Casts truncate, and `round` is a slow call on the oldest processors that are supported.
    let whole = stored + 0.5_f64.copysign(stored);
    match voxel_type {
        VoxelType::U8 => voxels.push(whole as u8),
        VoxelType::I8 => voxels.extend((whole as i8).to_ne_bytes()),
        VoxelType::U16 => voxels.extend((whole as u16).to_ne_bytes()),
        VoxelType::I16 => voxels.extend((whole as i16).to_ne_bytes()),
        VoxelType::U32 => voxels.extend((whole as u32).to_ne_bytes()),
        VoxelType::I32 => voxels.extend((whole as i32).to_ne_bytes()),
        VoxelType::U64 => voxels.extend((stored.round() as u64).to_ne_bytes()),
        VoxelType::I64 => voxels.extend((stored.round() as i64).to_ne_bytes()),
        VoxelType::F32 => voxels.extend((stored as f32).to_ne_bytes()),
        _ => voxels.extend(stored.to_ne_bytes()),
    }
}
