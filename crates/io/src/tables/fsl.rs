//! FSL's atlas description: XML with a `<label index="N">NAME</label>` for each structure.

use xml::common::Position;
use xml::reader::XmlEvent;
use xml::{Encoding, ParserConfig};

use super::{LabelDescription, LabelDescriptions, LabelTableError, words};

struct Structure {
    line: usize,
    index: u32,
    name: String,
}

impl Structure {
    /// Whether it stands for the voxels that are in no structure. FSL's own is `*.*.*.*.*`.
    fn is_background(&self) -> bool {
        let name = self.name.trim().to_lowercase();
        !name.contains(char::is_alphanumeric)
            || ["background", "unclassified", "unknown", "none"].contains(&name.as_str())
    }
}

pub(super) fn parse(text: &str) -> Result<LabelDescriptions, LabelTableError> {
    let (kind, structures) = read_elements(text)?;
    let Some(first) = structures.first() else {
        return Err(LabelTableError::new(1, "this XML is not an FSL atlas: it has no <label>"));
    };
    // The index of a probabilistic atlas counts the frames of its 4D image from 0, and its label
    // image has that index plus 1. An atlas that lists the background has left room for it already.
    let kind = kind.trim().to_lowercase();
    let zero = structures.iter().find(|structure| structure.index == 0);
    let offset = if kind == "label" || zero.is_some_and(Structure::is_background) {
        0
    } else if kind.starts_with("probab") || kind == "statistic" {
        1
    } else if zero.is_none() {
        0
    } else {
        let problem = "the indices may count from 0 or from 1; give the atlas a <type> of Label \
            or Probabilistic";
        return Err(LabelTableError::new(first.line, problem));
    };
    let mut table = LabelDescriptions::default();
    for Structure { line, index, name } in structures {
        let number = index.checked_add(offset);
        let number = number.ok_or_else(|| LabelTableError::new(line, "the index is too large"))?;
        let name = Some(words::on_one_line(&name)).filter(|name| !name.is_empty());
        table.add(line, number, LabelDescription::new(name, None))?;
    }
    Ok(table)
}

/// The atlas's type, and its labels.
fn read_elements(text: &str) -> Result<(String, Vec<Structure>), LabelTableError> {
    let document = text.trim_start();
    let first_line = 1 + text[..text.len() - document.len()].matches('\n').count();
    // The text is decoded already, whatever it declares.
    let mut reader = ParserConfig::new()
        .cdata_to_characters(true)
        .override_encoding(Some(Encoding::Utf8))
        .ignore_invalid_encoding_declarations(true)
        .create_reader(document.as_bytes());
    let mut kind = String::new();
    let mut structures: Vec<Structure> = Vec::new();
    let mut element = String::new();
    loop {
        let event = reader.next().map_err(|error| {
            let line = first_line + error.position().row as usize;
            LabelTableError::new(line, format!("the XML is malformed: {}", error.msg()))
        })?;
        let line = first_line + reader.position().row as usize;
        match event {
            XmlEvent::StartElement { name, attributes, .. } => {
                element = name.local_name;
                if element == "label" {
                    let index = attributes.iter().find(|found| found.name.local_name == "index");
                    let index = words::label_number(index.map_or("", |index| index.value.trim()));
                    let index = index.map_err(|problem| LabelTableError::new(line, problem))?;
                    structures.push(Structure { line, index, name: String::new() });
                }
            }
            XmlEvent::Characters(text) => match (element.as_str(), structures.last_mut()) {
                ("type", _) => kind = text,
                ("label", Some(structure)) => structure.name += &text,
                _ => {}
            },
            XmlEvent::EndElement { .. } => element.clear(),
            XmlEvent::EndDocument => return Ok((kind, structures)),
            _ => {}
        }
    }
}
