//! Headers made from other headers, or from a layout alone. Each changes only the fields that it
//! must.

use voxcarve_volume::{ByteOrder, Progress, VoxelType};

use super::MetaImage;
use super::data::SKIP;
use super::elements::{CHANNELS, IS_BIG_ENDIAN, MAX_DIMENSIONS, element_type};
use super::fields::{Fields, spaced};
use super::geometry::{Geometry, SIDES, can_place};
use super::header::{INTERCEPT, MetaHeader, SLOPE, is_structure};
use super::write::write;
use crate::Header;
use crate::disk::data::{Encoding, Padding};
use crate::disk::detached::OpenedFiles;
use crate::disk::gzip::Codec;
use crate::disk::text_encoding::TextEncoding;
use crate::error::{Cause, check_limit};
use crate::formats::{Capacity, Format, Patch, WriteNew};
use crate::layout::Layout;
use crate::names::ScanFiles;
use crate::saving::VoxelsToSave;

const VOXEL_TYPES: &[VoxelType] = {
    use VoxelType::*;
    &[U8, I8, U16, I16, U32, I32, U64, I64, F32, F64, Rgb, Rgba]
};

/// Other fields with a number for each dimension, without which ITK could not read the header.
const PER_DIMENSION: [&str; 2] = ["CenterOfRotation", "SequenceID"];

impl WriteNew for MetaImage {
    fn capacity(&self) -> Capacity {
        Capacity { voxel_types: Some(VOXEL_TYPES), byte_order: None, has_scaling: false }
    }

    fn write_new(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        MetaHeader::new(voxels.layout().clone())?.write_patched(files, voxels, progress)
    }
}

impl Patch for MetaHeader {
    fn format(&self) -> &'static dyn Format {
        &MetaImage
    }

    fn write_patched(
        &self,
        files: &ScanFiles,
        voxels: VoxelsToSave,
        progress: &Progress,
    ) -> Result<u32, Cause> {
        write(&files.header, self.clone(), voxels, progress)
    }

    fn without_text(&self) -> Header {
        let mut header = self.clone();
        header.fields.retain(is_structure);
        header.drop_padding();
        header.into_header()
    }

    fn reframed(&self, layout: Layout, _: [isize; 3]) -> Header {
        self.on_grid(layout, Geometry::write_origin)
    }

    fn regridded(&self, layout: Layout) -> Header {
        self.on_grid(layout, write_geometry)
    }

    fn retyped(&self, layout: Layout) -> Header {
        let Ok((name, 1)) = element_type(layout.format.voxel_type) else {
            return Header::new(layout);
        };
        let mut header = self.with_voxels(layout);
        header.fields.set(&["ElementType"], name);
        header.fields.remove(&["ElementMin", "ElementMax", "ElementNBits", SLOPE, INTERCEPT]);
        if let Encoding::Text(text_encoding) = &mut header.encoding {
            *text_encoding = TextEncoding::Decimal(header.layout.format);
        }
        // Channels may have been a colour, or may become one.
        let elements = header.elements();
        if elements.voxel_format() != header.layout.format
            || elements.has_vectors() != self.elements().has_vectors()
        {
            return Header::new(header.layout);
        }
        header.into_header()
    }

    fn for_labels(&self, layout: Layout) -> Header {
        Self::new(layout.clone()).map_or_else(|_| Header::new(layout), Self::into_header)
    }
}

impl MetaHeader {
    /// A header with the fields that ITK writes, in its order.
    fn new(layout: Layout) -> Result<Self, Cause> {
        let (name, channels) = element_type(layout.format.voxel_type)?;
        let lengths = stored_lengths(&layout, layout.shape.len());
        check_limit("dimensions", lengths.len(), MAX_DIMENSIONS as u64)?;
        let mut geometry = Geometry::unit(lengths.len());
        geometry.place(&layout.grid);
        geometry.set_time_step_s(layout.time_step_s);
        let is_big_endian = layout.format.byte_order == ByteOrder::Big;

        let mut fields = Fields::new();
        fields.set(&["ObjectType"], "Image");
        fields.set(&["NDims"], lengths.len());
        fields.set(&["BinaryData"], "True");
        fields.set(&IS_BIG_ENDIAN, if is_big_endian { "True" } else { "False" });
        fields.set(&["CompressedData"], "False");
        write_geometry(&geometry, &mut fields);
        fields.set(&[SIDES], geometry.sides());
        fields.set(&["DimSize"], spaced(lengths));
        if channels > 1 {
            fields.set(&[CHANNELS], channels);
        }
        fields.set(&["ElementType"], name);
        Ok(Self {
            layout,
            fields,
            encoding: Encoding::Binary(Codec::Raw),
            padding: Padding::default(),
            voxel_text: None,
            files: OpenedFiles::default(),
            opened: None,
        })
    }

    fn drop_padding(&mut self) {
        self.files.drop_padding(&mut self.padding);
        self.fields.remove(&[SKIP]);
    }

    /// A copy for other voxels, without what lay around the old ones.
    fn with_voxels(&self, layout: Layout) -> Self {
        let mut header = Self { layout, voxel_text: None, ..self.clone() };
        header.files.mark_rearranged();
        header.drop_padding();
        header
    }

    /// A copy for the grid of `layout`. `write` updates the fields of the geometry that have
    /// changed.
    fn on_grid(&self, layout: Layout, write: fn(&Geometry, &mut Fields)) -> Header {
        let old_rank = self.elements().lengths.len();
        let lengths = stored_lengths(&layout, old_rank);
        let mut header = self.with_voxels(layout);
        let fields = &mut header.fields;
        let kept = Geometry::parse(fields, old_rank).ok().filter(|_| lengths.len() == old_rank);
        let write = if kept.is_some() { write } else { write_geometry };
        if kept.is_none() {
            fields.set(&["NDims"], lengths.len());
            fields.remove(&PER_DIMENSION);
        }
        let mut geometry = kept.unwrap_or_else(|| Geometry::unit(lengths.len()));
        geometry.place(&header.layout.grid);
        write(&geometry, fields);
        fields.set(&["DimSize"], spaced(lengths));
        header.into_header()
    }
}

fn write_geometry(geometry: &Geometry, fields: &mut Fields) {
    geometry.write_directions(fields);
    geometry.write_origin(fields);
    geometry.write_spacing(fields);
}

/// The first `rank` lengths, or three if fewer dimensions could not say where the voxels lie.
fn stored_lengths(layout: &Layout, rank: usize) -> Vec<usize> {
    let rank = if rank >= 3 || can_place(rank, &layout.grid) { rank } else { 3 };
    let frames = layout.shape.iter().skip(3).copied();
    layout.grid.dims().into_iter().chain(frames).take(rank).collect()
}
