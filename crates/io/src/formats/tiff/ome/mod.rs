//! OME-TIFF, whose first page is described by XML.

mod planes;
mod rewrite;

use std::collections::BTreeMap;

use xml::reader::XmlEvent;
use xml::{Encoding, ParserConfig};

pub(super) use self::rewrite::SavedStack;
use super::order::Axis;
use super::spacing::{self, Sizes, positive};
use crate::error::Cause;
use crate::time_step::unit_seconds;

const MAX_DEPTH: usize = 100;

/// The names, or the starts of the names, of attributes that say how the pixels are arranged.
const ARRANGEMENT: &[&str] = &[
    "Size",
    "Physical",
    "First",
    "TimeIncrement",
    "DimensionOrder",
    "Type",
    "BigEndian",
    "IFD",
    "PlaneCount",
    "SamplesPerPixel",
    "Interleaved",
    "SignificantBits",
    "schemaLocation",
];

type Attributes = BTreeMap<String, String>;

/// One image's `Pixels` element, and the `TiffData` elements within that.
struct Image {
    pixels: Attributes,
    blocks: Vec<Attributes>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Ome {
    xml: String,
    uuid: Option<String>,
    /// The `Pixels` of the image that is read.
    pixels: Attributes,
    /// Its `TiffData`, each with the `FileName` and `UUID` of its file, if it names one.
    blocks: Vec<Attributes>,
    image_index: usize,
    pub image_count: usize,
    /// All that could name a person.
    pub text: String,
}

impl Ome {
    pub fn is_in(description: &[u8]) -> bool {
        let start = String::from_utf8_lossy(&description[..description.len().min(2000)]);
        start.trim_start().starts_with('<') && (start.contains("<OME") || start.contains(":OME "))
    }

    /// Takes the first image that has planes in this file.
    pub fn parse(description: &[u8]) -> Result<Self, Cause> {
        let xml = String::from_utf8_lossy(description).trim().to_owned();
        let mut uuid = None;
        let mut images: Vec<Image> = Vec::new();
        let mut text = Vec::new();
        let mut element = String::new();
        for_each_event(&xml, |event| {
            let block = images.last_mut().and_then(|image| image.blocks.last_mut());
            match event {
                XmlEvent::StartElement { name, attributes, .. } => {
                    let pairs =
                        attributes.into_iter().map(|pair| (pair.name.local_name, pair.value));
                    let mut attributes = Attributes::from_iter(pairs);
                    let texts = attributes.iter().filter(|(key, value)| is_text(key, value));
                    text.extend(texts.map(|(key, value)| format!("{key}={value}")));
                    element = name.local_name;
                    match (element.as_str(), block) {
                        ("OME", _) => uuid = attributes.remove("UUID"),
                        ("BinaryOnly", _) => return Err(described_elsewhere(&attributes)),
                        ("Pixels", _) => {
                            images.push(Image { pixels: attributes, blocks: Vec::new() })
                        }
                        ("UUID", Some(block)) => block.extend(attributes),
                        ("TiffData", _) => {
                            if let Some(image) = images.last_mut() {
                                image.blocks.push(attributes);
                            }
                        }
                        _ => {}
                    }
                }
                XmlEvent::Characters(words) | XmlEvent::CData(words) => match block {
                    Some(block) if element == "UUID" => {
                        block.insert("UUID".to_owned(), words.trim().to_owned());
                    }
                    _ => text.push(words),
                },
                XmlEvent::Comment(words) => text.push(words),
                XmlEvent::EndElement { .. } => element.clear(),
                _ => {}
            }
            Ok(())
        })?;
        let image_count = images.len();
        let is_here =
            |block: &Attributes| block.get("UUID").is_none_or(|own| Some(own) == uuid.as_ref());
        let image_index =
            images.iter().position(|image| image.blocks.iter().any(is_here)).unwrap_or(0);
        let Image { pixels, blocks } =
            images.into_iter().nth(image_index).ok_or_else(|| invalid("has no image"))?;
        Ok(Self { xml, uuid, pixels, blocks, image_index, image_count, text: text.join(" ") })
    }

    /// Fastest first.
    pub fn axes(&self) -> Result<[Axis; 3], Cause> {
        let order = self.pixels.get("DimensionOrder").map_or("", String::as_str);
        let places = ['Z', 'T', 'C'].map(|letter| order.find(letter));
        if places.contains(&None) {
            return Err(invalid(&format!("has the DimensionOrder \"{order:.20}\"")));
        }
        let mut axes = Axis::ALL;
        axes.sort_by_key(|&axis| places[axis as usize]);
        Ok(axes)
    }

    /// A number times its unit.
    fn quantity(&self, key: &str, usual_unit: &str, unit: fn(&str) -> Option<f64>) -> Option<f64> {
        let unit = unit(self.pixels.get(&format!("{key}Unit")).map_or(usual_unit, String::as_str));
        positive(self.pixels.get(key)?.trim().parse::<f64>().ok()? * unit?)
    }

    pub fn sizes(&self) -> Sizes {
        ["X", "Y", "Z"]
            .map(|axis| self.quantity(&format!("PhysicalSize{axis}"), "um", spacing::unit_mm))
    }

    pub fn time_step_s(&self) -> Option<f64> {
        self.quantity("TimeIncrement", "s", unit_seconds)
    }
}

fn is_text(key: &str, value: &str) -> bool {
    // An identifier is usually like `Channel:0:1`, but may be anything.
    let is_numbered =
        |id: &str| id.split_once(':').is_some_and(|(_, rest)| !rest.contains(char::is_alphabetic));
    !(ARRANGEMENT.iter().any(|start| key.starts_with(start)) || key == "ID" && is_numbered(value))
}

fn described_elsewhere(attributes: &Attributes) -> Cause {
    let name = attributes.get("MetadataFile").map_or("another file", String::as_str);
    Cause::Unsupported(format!(
        "this is one file of an OME-TIFF set that is described in {name:.200}; open that if it is a \
         TIFF, or else save the set as one file with Fiji"
    ))
}

fn invalid(problem: &str) -> Cause {
    Cause::Header(format!("its OME-XML {problem}"))
}

fn for_each_event(
    xml: &str,
    mut visit: impl FnMut(XmlEvent) -> Result<(), Cause>,
) -> Result<(), Cause> {
    let reader = ParserConfig::new()
        .ignore_comments(false)
        .override_encoding(Some(Encoding::Utf8))
        .ignore_invalid_encoding_declarations(true)
        .create_reader(xml.as_bytes());
    let mut depth = 0_usize;
    for event in reader {
        let event = event.map_err(|error| invalid(&format!("is malformed: {error}")))?;
        match event {
            XmlEvent::StartElement { .. } if depth == MAX_DEPTH => {
                return Err(invalid("is nested too deeply"));
            }
            XmlEvent::StartElement { .. } => depth += 1,
            XmlEvent::EndElement { .. } => depth -= 1,
            _ => {}
        }
        visit(event)?;
    }
    Ok(())
}
