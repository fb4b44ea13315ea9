//! Documents of a caller's arrays, and arrays of a document's voxels.

use voxcarve_edit::{Editor, Layer, Options};
use voxcarve_io::{LabelNumbers, Scan, codes_in};
use voxcarve_volume::{
    ByteOrder, ExactValues, Texels, Volume, VoxelBox, VoxelFormat, VoxelType, try_zeros,
};

use super::Document;
use crate::error::{Error, Result};
use crate::layers::label_values;
use crate::origin::Origin;
use crate::voxels::Voxels;

impl Document {
    /// A document of the caller's arrays, which [`Self::into_frames`] gives back. If they have lost
    /// bits on the way to becoming texels, `view_only_reason` says so.
    pub fn from_frames(
        frames: Vec<Volume>,
        labels: Option<Volume>,
        view_only_reason: Option<String>,
        options: Options,
    ) -> Result<Self> {
        let voxels = Voxels::of_frames(frames, options)?;
        let mut document = Self::from_parts(Origin::Arrays, voxels, view_only_reason);
        if let Some(labels) = labels {
            for label in codes_in(label_values(&labels)) {
                document.list_label(label);
            }
            document.voxels.add_labels(labels)?;
        }
        Ok(document)
    }

    /// Ends a document made by [`Self::from_frames`], and returns its frames and its labels.
    pub fn into_frames(mut self) -> Result<(Vec<Volume>, Option<Volume>)> {
        self.voxels.take_frames()
    }

    /// A document of the arrays that an editor has taken from the GPU. It cannot be saved.
    pub fn from_gpu_editor(editor: Editor, options: Options) -> Result<Self> {
        let voxels = Voxels::of_gpu_editor(editor, options);
        let mut document = Self::from_parts(Origin::Arrays, voxels, None);
        for extent in document.label_extents()?.iter() {
            document.list_label(extent.label);
        }
        Ok(document)
    }

    /// Gives the active layer these labels, whose codes stand for `numbers`. That is a step, unless
    /// they are the document's first labels and `is_step` is false. Returns how many voxels changed.
    pub fn write_labels(
        &mut self,
        mut codes: Vec<u16>,
        numbers: &LabelNumbers,
        is_step: bool,
    ) -> Result<u64> {
        self.check_not_colour()?;
        let present = Vec::from_iter(codes_in(&codes).into_iter().map(|it| numbers.number(it)));
        self.include_numbers(present.iter().copied())?;
        for number in present {
            let code = self.code_for(number)?;
            self.list_label(code);
        }
        self.label_numbers().recode(numbers, &mut codes);
        if !is_step && !self.has_labels() {
            self.voxels.add_labels(Volume::from_labels(*self.grid(), codes)?)?;
            self.note_new_labels();
            return Ok(0);
        }
        self.ensure_labels()?;
        let (step, written) = self.overwrite("Write labels", Layer::Labels, &codes.into())?;
        let changed = step.changed;
        self.record(step, written);
        Ok(changed)
    }

    /// The codes in a box of the active layer, as it is shown.
    pub fn read_labels(&mut self, bounds: &VoxelBox) -> Result<Texels> {
        if !self.has_labels() {
            return Err(Error::NoLabels);
        }
        self.check_inside(bounds)?;
        match self.voxels.on_host(Layer::Labels) {
            Some(labels) => Ok(labels.texels().try_read_box(self.grid().dims(), bounds)?),
            None => Ok(self.editor()?.read_box(Layer::Labels, bounds)?),
        }
    }

    /// A box of one frame as it is shown, in the bytes of `format`, which must be the scan's own.
    pub fn read_stored(
        &mut self,
        frame: usize,
        bounds: &VoxelBox,
        format: VoxelFormat,
    ) -> Result<Vec<u8>> {
        self.check_inside(bounds)?;
        let count = self.frame_count();
        if frame >= count {
            return Err(voxcarve_edit::Error::NoSuchFrame { frame, count }.into());
        }
        let whole = self.grid().bounds();
        let mut bytes = try_zeros(bounds.voxel_count() * format.voxel_type.bytes())?;
        if bounds.is_empty() {
            return Ok(bytes);
        }
        let is_editable = self.view_only_reason.is_none();
        let (texels, exact) = match self.voxels.started_mut().filter(|_| is_editable) {
            Some(editor) if frame == editor.frame() => {
                (editor.read_box(Layer::Scan, bounds)?, editor.shown_exact_values())
            }
            Some(editor) if editor.edited_frames().contains(&frame) => {
                let volume = editor.snapshot_frame(frame)?;
                let texels = volume.texels().try_read_box(whole.size(), bounds)?;
                (texels, volume.exact_values().cloned())
            }
            _ => {
                copy_opened(&mut bytes, self.original()?, frame, bounds);
                return Ok(bytes);
            }
        };
        // Texels hold an editable scan's values exactly, unless the scan is float64.
        match exact.filter(|_| format.voxel_type == VoxelType::F64) {
            Some(exact) => write_exact(&mut bytes, format, &texels, &exact, bounds, &whole),
            None => format.patch(&mut bytes, &texels, 0),
        }
        Ok(bytes)
    }

    fn check_inside(&self, bounds: &VoxelBox) -> Result<()> {
        let dims = self.grid().dims();
        if (0..3).all(|axis| bounds.min[axis] <= bounds.end[axis] && bounds.end[axis] <= dims[axis])
        {
            return Ok(());
        }
        Err(voxcarve_edit::Error::OutsideVolume { bounds: *bounds, dims }.into())
    }
}

/// Fills `bytes` with a box of one frame as it was opened.
fn copy_opened(bytes: &mut [u8], scan: &Scan, frame: usize, bounds: &VoxelBox) {
    let whole = scan.grid().bounds();
    let voxel_bytes = scan.header().format().voxel_type.bytes();
    let opened = &scan.stored_voxels()[frame * whole.voxel_count() * voxel_bytes..];
    for (row, (y, z)) in bytes.chunks_mut(bounds.size()[0] * voxel_bytes).zip(bounds.rows()) {
        let start = whole.offset_of([bounds.min[0], y, z]) * voxel_bytes;
        row.copy_from_slice(&opened[start..][..row.len()]);
    }
}

/// Fills `bytes` with the float64 values of a box, which has these texels.
fn write_exact(
    bytes: &mut [u8],
    format: VoxelFormat,
    texels: &Texels,
    exact: &ExactValues,
    bounds: &VoxelBox,
    whole: &VoxelBox,
) {
    let row_starts = bounds.rows().map(|(y, z)| whole.offset_of([bounds.min[0], y, z]));
    let offsets = row_starts.flat_map(|start| start..start + bounds.size()[0]);
    for (index, (voxel, offset)) in bytes.as_chunks_mut().0.iter_mut().zip(offsets).enumerate() {
        *voxel = exact.stored(offset, f32::from_bits(texels.bits(index))).to_ne_bytes();
    }
    let native = VoxelFormat { byte_order: ByteOrder::NATIVE, ..format };
    native.reorder(bytes, format.byte_order);
}
