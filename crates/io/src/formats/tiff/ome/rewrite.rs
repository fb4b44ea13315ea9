//! Writes OME-XML for a saved stack, with all that the opened one said that is still true.

use voxcarve_volume::{ByteOrder, VoxelType};
use xml::EmitterConfig;
use xml::attribute::OwnedAttribute;
use xml::name::OwnedName;
use xml::reader::XmlEvent;
use xml::writer::XmlEvent as Output;

use super::{Ome, for_each_event, invalid};
use crate::error::Cause;
use crate::formats::tiff::order::Axis;
use crate::formats::tiff::pixels::Pixels;
use crate::formats::tiff::spacing::{self, Sizes, tidy};

/// What is true of the stack that is being saved.
pub(in crate::formats::tiff) struct SavedStack {
    pub pixels: Pixels,
    pub byte_order: ByteOrder,
    /// Slices, times and channels.
    pub lengths: [usize; 3],
    pub sizes: Sizes,
}

impl Ome {
    /// A description with no text, which says little until it is rewritten.
    pub fn bare(axes: [Axis; 3], time_step_s: Option<f64>) -> Self {
        let order = axes.map(|axis| ["Z", "T", "C"][axis as usize]).concat();
        let step =
            time_step_s.map(|step| format!(r#" TimeIncrement="{step}""#)).unwrap_or_default();
        let xml = format!(
            r#"<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06"><Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XY{order}"{step}/></Image></OME>"#
        );
        Self::parse(xml.as_bytes()).expect("the XML above is OME's")
    }

    /// For one file, whose pages are the planes of one image in their order.
    pub fn rewritten(&self, saved: &SavedStack) -> Result<Vec<u8>, Cause> {
        let settings = self.settings(saved)?;
        let is_kept = |key: &str| {
            settings.iter().all(|(own, value)| own != key || self.pixels.get(key) == Some(value))
        };
        let keeps_planes = ["SizeX", "SizeY", "SizeZ", "SizeC"].into_iter().all(is_kept);
        let samples = saved.pixels.samples.to_string();
        let mut out = EmitterConfig::new().autopad_comments(false).create_writer(Vec::new());
        let mut write =
            |event: Output| out.write(event).map_err(|error| invalid(&error.to_string()));

        let mut open: Vec<String> = Vec::new();
        let mut skipped_depth = 0;
        let mut images = 0;
        let mut channels = 0;
        let mut needs_planes = false;
        for_each_event(&self.xml, |mut event| {
            let is_in_pixels =
                skipped_depth == 0 && open.last().is_some_and(|name| name == "Pixels");
            let ends_channels = match &event {
                XmlEvent::StartElement { name, .. } => name.local_name != "Channel",
                event => matches!(event, XmlEvent::EndElement { .. }),
            };
            if is_in_pixels && ends_channels && std::mem::take(&mut needs_planes) {
                write_planes(saved, channels, &mut write)?;
            }
            match &mut event {
                XmlEvent::StartDocument { .. } | XmlEvent::EndDocument => return Ok(()),
                XmlEvent::StartElement { .. } if skipped_depth > 0 => skipped_depth += 1,
                XmlEvent::EndElement { .. } if skipped_depth > 0 => {
                    skipped_depth -= 1;
                    return Ok(());
                }
                XmlEvent::StartElement { name, attributes, .. } => {
                    let name = name.local_name.as_str();
                    let own_samples =
                        attributes.iter().find(|own| own.name.local_name == "SamplesPerPixel");
                    images += usize::from(name == "Image");
                    let is_dropped = match name {
                        "Image" => images != self.image_index + 1,
                        "Channel" => own_samples.is_some_and(|own| own.value != samples),
                        "Plane" => !keeps_planes,
                        _ => {
                            is_in_pixels && ["TiffData", "BinData", "MetadataOnly"].contains(&name)
                        }
                    };
                    if is_dropped {
                        skipped_depth = 1;
                        return Ok(());
                    }
                    channels += usize::from(name == "Channel");
                    // The UUID names a file of a set, and this is another file.
                    attributes.retain(|own| name != "OME" || own.name.local_name != "UUID");
                    if name == "Pixels" {
                        attributes.retain(|own| {
                            is_kept("Type") || own.name.local_name != "SignificantBits"
                        });
                        set_all(attributes, &settings);
                        needs_planes = true;
                    }
                    open.push(name.to_owned());
                }
                XmlEvent::EndElement { .. } => drop(open.pop()),
                _ => {}
            }
            event.as_writer_event().filter(|_| skipped_depth == 0).map_or(Ok(()), &mut write)
        })?;
        Ok(out.into_inner())
    }

    /// The attributes that `Pixels` must have.
    fn settings(&self, saved: &SavedStack) -> Result<Vec<(String, String)>, Cause> {
        let SavedStack { pixels, byte_order, lengths: [slices, times, channels], sizes } = *saved;
        let lengths = [pixels.width, pixels.height, slices, channels * pixels.samples, times];
        let mut settings = vec![
            ("Type".to_owned(), type_name(pixels.sample_type)?.to_owned()),
            ("BigEndian".to_owned(), (byte_order == ByteOrder::Big).to_string()),
        ];
        for (axis, length) in "XYZCT".chars().zip(lengths) {
            settings.push((format!("Size{axis}"), length.to_string()));
        }
        if pixels.is_colour {
            settings.push(("Interleaved".to_owned(), true.to_string()));
        }
        for ((axis, size), stated) in "XYZ".chars().zip(sizes).zip(self.sizes()) {
            let Some(size) = size.filter(|_| size != stated) else { continue };
            let key = format!("PhysicalSize{axis}Unit");
            let own = self
                .pixels
                .get(&key)
                .and_then(|name| Some((name.as_str(), spacing::unit_mm(name)?)));
            let (unit, unit_mm) = own.unwrap_or(("\u{b5}m", 1e-3));
            settings.push((format!("PhysicalSize{axis}"), tidy(size / unit_mm).to_string()));
            settings.push((key, unit.to_owned()));
        }
        Ok(settings)
    }
}

fn set_all(attributes: &mut Vec<OwnedAttribute>, settings: &[(String, String)]) {
    for (key, value) in settings {
        match attributes.iter_mut().find(|own| own.name.local_name == *key) {
            Some(own) => own.value.clone_from(value),
            None => attributes.push(OwnedAttribute::new(OwnedName::local(key), value)),
        }
    }
}

/// Writes the channels that are still missing, and then where the planes are.
fn write_planes(
    saved: &SavedStack,
    channels_written: usize,
    write: &mut impl FnMut(Output) -> Result<(), Cause>,
) -> Result<(), Cause> {
    let samples = saved.pixels.samples.to_string();
    for channel in channels_written..saved.lengths[Axis::Channel as usize] {
        let id = format!("Channel:0:{channel}");
        write(
            Output::start_element("Channel")
                .attr("ID", &id)
                .attr("SamplesPerPixel", &samples)
                .into(),
        )?;
        write(Output::end_element().into())?;
    }
    let count = saved.lengths.iter().product::<usize>().to_string();
    write(Output::start_element("TiffData").attr("IFD", "0").attr("PlaneCount", &count).into())?;
    write(Output::end_element().into())
}

fn type_name(sample_type: VoxelType) -> Result<&'static str, Cause> {
    Ok(match sample_type {
        VoxelType::F32 => "float",
        VoxelType::F64 => "double",
        VoxelType::Complex64 => "complex",
        VoxelType::Complex128 => "double-complex",
        VoxelType::I64 | VoxelType::U64 => {
            return Err(Cause::Unsupported(
                "OME-TIFF cannot hold 64-bit integers; leave .ome out of the name".to_owned(),
            ));
        }
        integer => integer.name(),
    })
}
