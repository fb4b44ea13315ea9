//! The structs that several kernels take, as in the headers in `kernels/`.

use bytemuck::{Pod, Zeroable, cast_slice};
use voxcarve_interop::DeviceBuffer;
use voxcarve_volume::{Encoding, VoxelBox};

use super::launcher::Launcher;
use crate::Layer;
use crate::backend::{FieldShape, FirstValues, Mask, MaskShape, Pass, Target, Write};
use crate::error::Result;
use crate::plan::{ScanInfo, StoredRange};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct LayerArgument {
    surface: u64,
    pages: u64,
    dims: [u32; 3],
    texel_bytes: u32,
    order_flip: u32,
    is_integer: u32,
    limits: [f32; 2],
}

impl LayerArgument {
    pub fn new(scan: &ScanInfo, layer: Layer, surface: u64, pages: u64) -> Self {
        let encoding = scan.encoding_of(layer);
        Self {
            surface,
            pages,
            dims: scan.grid.dims().map(|edge| edge as u32),
            texel_bytes: encoding.texel_bytes() as u32,
            order_flip: encoding.order_flip(),
            is_integer: encoding.is_integer().into(),
            limits: encoding.limits(),
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct MaskArgument {
    words: u64,
    shape: MaskShape,
    min: [u32; 3],
    padding: u32,
}
const _: () = assert!(size_of::<MaskArgument>() == 40);

impl MaskArgument {
    pub fn of(mask: &Mask) -> Self {
        Self {
            words: mask.words.address(),
            shape: mask.within.shape(),
            min: mask.within.bounds().min.map(|at| at as u32),
            padding: 0,
        }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct FirstValuesArgument {
    layer: LayerArgument,
    slots: u64,
    pub shape: FieldShape,
    channel: u32,
    padding: u32,
}
const _: () = assert!(size_of::<FirstValuesArgument>() == 96);

impl FirstValuesArgument {
    /// Uploads the slots. Their buffer must be kept until the kernels are launched.
    pub fn new(
        launcher: &Launcher,
        layer: LayerArgument,
        source: &FirstValues,
    ) -> Result<(Self, DeviceBuffer)> {
        let uploaded = launcher.upload(&source.slots)?;
        let slots = if source.slots.is_empty() { 0 } else { uploaded.address() };
        let channel = source.channel as u32;
        Ok((Self { layer, slots, shape: source.shape, channel, padding: 0 }, uploaded))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct SelectionArgument {
    planes: u64,
    label_set: u64,
    mask: MaskArgument,
    segments: u64,
    segment_starts: u64,
    segment_list: u64,
    inside: StoredRange,
    outside: StoredRange,
    min: [u32; 3],
    end: [u32; 3],
    axes_mm: [[f32; 3]; 3],
    has_inside: u32,
    has_outside: u32,
    plane_count: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct PassArgument {
    jobs: u64,
    layers: [LayerArgument; 2],
    selection: SelectionArgument,
    slots_hold_labels: u32,
    padding: u32,
}
const _: () = assert!(size_of::<PassArgument>() == 296);

impl PassArgument {
    /// Uploads what a pass refers to. The buffers must be kept until the kernel is launched.
    pub fn new(
        launcher: &Launcher,
        scan: &ScanInfo,
        layers: [LayerArgument; 2],
        pass: &Pass,
    ) -> Result<(Self, [DeviceBuffer; 2])> {
        let selection = pass.selection;
        let (buffer, [planes, label_set, segments, segment_starts, segment_list]) = launcher
            .upload_together([
                cast_slice(&selection.planes),
                selection.labels.as_ref().map_or(&[], |labels| cast_slice(labels.words())),
                selection.strokes.as_ref().map_or(&[], |strokes| cast_slice(&strokes.segments)),
                cast_slice(&pass.segment_index.starts),
                cast_slice(&pass.segment_index.list),
            ])?;
        let selection = SelectionArgument {
            planes,
            label_set: if selection.labels.is_some() { label_set } else { 0 },
            mask: selection.mask.as_deref().map_or(MaskArgument::zeroed(), MaskArgument::of),
            segments: if selection.strokes.is_some() { segments } else { 0 },
            segment_starts,
            segment_list,
            inside: selection.inside.unwrap_or_default(),
            outside: selection.outside.unwrap_or_default(),
            min: selection.bounds.min.map(|at| at as u32),
            end: selection.bounds.end.map(|at| at as u32),
            axes_mm: scan.grid.axes_mm().cast().into(),
            has_inside: selection.inside.is_some().into(),
            has_outside: selection.outside.is_some().into(),
            plane_count: selection.planes.len() as u32,
        };
        let slots_hold_labels = (pass.layer == Layer::Labels).into();
        let jobs = launcher.upload(pass.jobs)?;
        Ok((
            Self { jobs: jobs.address(), layers, selection, slots_hold_labels, padding: 0 },
            [jobs, buffer],
        ))
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WriteArgument {
    reports: u64,
    field: u64,
    field_shape: FieldShape,
    target: u32,
    constant: f32,
    strength: f32,
    is_exact: u32,
    extends: u32,
    keeps_unchanged: u32,
}
const _: () = assert!(size_of::<WriteArgument>() == 72);

// The values of `Target` in kernels/edit.cuh, where a constant is 0.
const TARGET_FIELD: u32 = 1;
const TARGET_SOURCE_BRICK: u32 = 2;

impl WriteArgument {
    pub fn new(pass: &Pass, write: &Write, encoding: Encoding, reports: &DeviceBuffer) -> Self {
        let common = Self {
            reports: reports.address(),
            strength: write.strength,
            is_exact: write.is_exact.into(),
            extends: write.extends.into(),
            keeps_unchanged: write.keeps_unchanged.into(),
            ..Self::zeroed()
        };
        match (write.as_fill(pass.selection), write.target) {
            (Some(constant), _) => Self { constant: encoding.nearest(constant.into()), ..common },
            (_, Target::Constant(constant)) => Self { constant, ..common },
            (_, Target::Field(field)) => Self {
                target: TARGET_FIELD,
                field: field.values.address(),
                field_shape: field.shape,
                ..common
            },
            (_, Target::SourceBrick) => Self { target: TARGET_SOURCE_BRICK, ..common },
        }
    }
}

/// A box that kernels widen with `atomicMax` alone, as in kernels/limits.cuh.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct BoxLimits {
    inverted_min: [u32; 3],
    end: [u32; 3],
}

impl BoxLimits {
    pub fn bounds(&self) -> VoxelBox {
        if self.end[0] == 0 {
            return VoxelBox::EMPTY;
        }
        VoxelBox {
            min: self.inverted_min.map(|at| !at as usize),
            end: self.end.map(|at| at as usize),
        }
    }
}
