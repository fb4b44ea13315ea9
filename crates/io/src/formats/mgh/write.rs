//! Writes files, and derives headers from others.

use voxcarve_volume::{ByteOrder, Progress, VoxelType};

use super::Mgh;
use super::fixed::FixedHeader;
use super::footer::Footer;
use super::header::MghHeader;
use crate::Header;
use crate::disk::atomic::stage;
use crate::disk::gzip::{Compression, PieceWriter};
use crate::error::Cause;
use crate::formats::{Capacity, Format, Patch, WriteNew};
use crate::layout::Layout;
use crate::names::ScanFiles;
use crate::saving::VoxelsToSave;

/// uint16 is left out, as it is a late addition that many programs cannot read.
const PORTABLE_TYPES: &[VoxelType] =
    &[VoxelType::U8, VoxelType::I16, VoxelType::I32, VoxelType::F32];

impl WriteNew for Mgh {
    fn capacity(&self) -> Capacity {
        let byte_order = Some(ByteOrder::Big);
        Capacity { voxel_types: Some(PORTABLE_TYPES), byte_order, has_scaling: false }
    }

    fn losses(&self, layout: &Layout) -> Vec<String> {
        let frame_dimensions = layout.shape.iter().skip(3).filter(|&&length| length > 1).count();
        let merged =
            || format!("dimensions 4 and up become one of {} frames", layout.frame_count());
        Vec::from_iter((frame_dimensions > 1).then(merged))
    }

    fn write_new(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        let layout = voxels.layout().clone();
        let unsupported =
            || Cause::VoxelType(format!("{} in MGZ", layout.format.voxel_type.name()));
        let fixed = FixedHeader::new(&layout).ok_or_else(unsupported)?;
        let footer = Footer::new(layout.step_between_frames_s());
        MghHeader::new(layout, fixed, footer).write_patched(files, voxels, progress)
    }
}

impl Patch for MghHeader {
    fn format(&self) -> &'static dyn Format {
        &Mgh
    }

    fn write_patched(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        let path = &files.header;
        let compression = match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("mgz") => Compression::Gzip,
            _ => Compression::named_by(path),
        };
        let mut out = PieceWriter::new(stage(path)?, compression)?;
        out.write_bytes(self.fixed.bytes())?;
        voxels.write_to(&mut out, progress)?;
        out.write_bytes(&self.footer.0)?;
        let (staged, crc) = out.finish()?;
        staged.commit()?;
        Ok(crc.finalize())
    }

    fn without_text(&self) -> Header {
        let mut fixed = self.fixed.clone();
        fixed.clear_padding();
        Self::new(self.layout.clone(), fixed, self.footer.without_text()).into_header()
    }

    fn reframed(&self, layout: Layout, _: [isize; 3]) -> Header {
        let mut fixed = self.fixed.clone();
        fixed.set_box(&layout);
        Self::new(layout, fixed, self.footer.clone()).into_header()
    }

    fn regridded(&self, layout: Layout) -> Header {
        let mut fixed = self.fixed.clone();
        fixed.set_grid(&layout);
        Self::new(layout, fixed, self.footer.clone()).into_header()
    }

    fn retyped(&self, layout: Layout) -> Header {
        match self.fixed.clone().with_type(&layout) {
            Some(fixed) => Self::new(layout, fixed, self.footer.clone()).into_header(),
            None => Header::new(layout),
        }
    }

    fn for_labels(&self, layout: Layout) -> Header {
        match self.fixed.for_labels(&layout) {
            Some(fixed) => Self::new(layout, fixed, Footer::new(None)).into_header(),
            None => Header::new(layout),
        }
    }
}
