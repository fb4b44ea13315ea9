//! What the user should know about a header that is faulty, or that programs read differently.

use super::affine::AffineSource;
use super::header::StoredHeader;
use super::spm::MatFile;
use crate::disk::gzip::TRAILING_BYTES_NOTE;
use crate::placement::{disagreement_mm, rounded, tolerance_mm};

impl StoredHeader {
    pub fn find_notes(&self) -> Vec<String> {
        let source = self.fields.chosen_affine(&self.layout.shape).source;
        let mut notes = Vec::new();
        if !self.raw.bytes.starts_with(&self.raw.size_field()) {
            notes.push("sizeof_hdr is wrong, so the header was recognised by its magic".to_owned());
        }
        for dimension in self.fields.unset_dimensions() {
            let length = self.fields.dim[dimension];
            notes.push(format!("dimension {dimension} has length {length}, which is read as 1"));
        }
        if matches!(source, AffineSource::Qform | AffineSource::Pixdim) {
            notes.extend(self.notes_on_voxel_sizes());
        }
        notes.extend(self.note_on_position(source));
        if let MatFile::Unusable(name) = self.fields.mat_file() {
            notes.push(format!("{name} holds no SPM matrix that can be read, and is not used"));
        }
        if source == AffineSource::Qform
            && let Some(nifti) = self.fields.nifti()
            && nifti.quaternion.iter().chain(&nifti.qoffset).any(|number| !number.is_finite())
        {
            notes.push("its qform holds a number that is not finite, which is read as 0".into());
        }
        if self.had_trailing_bytes {
            notes.push(TRAILING_BYTES_NOTE.to_owned());
        }
        notes
    }

    fn notes_on_voxel_sizes(&self) -> impl Iterator<Item = String> {
        let unit = self.fields.length_unit().name;
        let dims = self.layout.grid.dims();
        (0..3).filter(move |&axis| dims[axis] > 1).filter_map(move |axis| {
            let stated = self.fields.pixdim[axis + 1];
            let used = self.fields.voxel_sizes()[axis];
            let note = || {
                let [stated, used] = [stated, used].map(rounded);
                format!("pixdim[{}] is {stated}, which is read as {used} {unit}", axis + 1)
            };
            (stated != used).then(note)
        })
    }

    fn note_on_position(&self, source: AffineSource) -> Option<String> {
        match source {
            AffineSource::Sform => self.note_on_disagreeing_forms(),
            AffineSource::Qform => (self.fields.sform())
                .map(|_| "its sform cannot place the voxels, so its qform is used".to_owned()),
            AffineSource::MatFile => Some(
                "its position comes from the SPM .mat file beside it, which ITK's tools ignore"
                    .to_owned(),
            ),
            AffineSource::Pixdim => Some(
                "it has neither a qform nor an sform, so left and right are not known; its first \
                 axis is taken to run to the left"
                    .to_owned(),
            ),
        }
    }

    fn note_on_disagreeing_forms(&self) -> Option<String> {
        let by_sform = &self.layout.grid;
        let by_qform = self.fields.grid_placed_by(self.fields.qform()?, &self.layout.shape).ok()?;
        let apart_mm = disagreement_mm(by_sform, &by_qform);
        let is_mirrored = by_sform.axes_mm().determinant() * by_qform.axes_mm().determinant() < 0.0;
        let mirror = if is_mirrored { ", and one is the other's mirror image" } else { "" };
        (apart_mm > tolerance_mm(by_sform)).then(|| {
            format!(
                "its qform and sform disagree by up to {} mm{mirror}; the sform is used, though \
                 ITK's tools may take the qform",
                rounded(apart_mm)
            )
        })
    }
}
