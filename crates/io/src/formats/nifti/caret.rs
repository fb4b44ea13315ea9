//! Labels' names and colours in a Caret extension, which Connectome Workbench and TotalSegmentator
//! write.

use xml::ParserConfig;
use xml::attribute::OwnedAttribute;
use xml::reader::XmlEvent;

use crate::HeaderLabel;

/// Each label that has a name or a colour, up to the first malformed part of the XML.
pub(super) fn labels(xml: &[u8]) -> Vec<(u32, HeaderLabel)> {
    let reader = ParserConfig::new().cdata_to_characters(true).trim_whitespace(true);
    let mut labels = Vec::new();
    let mut open = None;
    for event in reader.create_reader(xml).into_iter().map_while(Result::ok) {
        match event {
            XmlEvent::StartElement { name, attributes, .. } if name.local_name == "Label" => {
                let label = attribute(&attributes, "Key").filter(|&label| label != 0);
                let described = HeaderLabel { name: None, rgb: colour(&attributes) };
                open = label.map(|label| (label, described));
            }
            XmlEvent::Characters(name) => {
                if let Some((_, described)) = &mut open {
                    described.name = Some(name);
                }
            }
            XmlEvent::EndElement { .. } => labels.extend(open.take()),
            _ => {}
        }
    }
    labels.extend(open);
    labels.retain(|(_, described)| *described != HeaderLabel::default());
    labels
}

fn attribute<T: std::str::FromStr>(attributes: &[OwnedAttribute], name: &str) -> Option<T> {
    let found = attributes.iter().find(|attribute| attribute.name.local_name == name)?;
    found.value.trim().parse().ok()
}

/// `None` unless all three parts are there, and run from 0 to 1.
fn colour(attributes: &[OwnedAttribute]) -> Option<[u8; 3]> {
    let part = |name| {
        let share: f64 = attribute(attributes, name)?;
        (0.0..=1.0).contains(&share).then(|| (share * 255.0).round() as u8)
    };
    Some([part("Red")?, part("Green")?, part("Blue")?])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(name: Option<&str>, rgb: Option<[u8; 3]>) -> HeaderLabel {
        HeaderLabel { name: name.map(String::from), rgb }
    }

    #[test]
    fn names_are_read_from_padded_xml_and_from_nothing_else() {
        let xml = "<CaretExtension><Date>2020</Date><LabelTable><Label Key=\"0\">???</Label>\
                   <Label Key=\"5\"><![CDATA[liver]]></Label><Label Key=\"70000\">far</Label>\
                   <Label Key=\"6\">L4 &amp; L5</Label></LabelTable></CaretExtension>\0\0";
        let names = [(5, "liver"), (70_000, "far"), (6, "L4 & L5")];
        let expected = names.map(|(label, name)| (label, described(Some(name), None)));
        assert_eq!(labels(xml.as_bytes()), expected);
        assert_eq!(labels(b"\x08\x00DICM <Label Key=\"1\">x</Label>"), []);
    }

    #[test]
    fn a_colour_is_taken_only_if_it_is_whole() {
        let xml = r#"<LabelTable><Label Key="1" Red="1.0" Green="0.50196" Blue="0"/>
            <Label Key="2" Red="255" Green="0" Blue="0">a</Label>
            <Label Key="3" Red="NaN" Green="0" Blue="0"/><Label Key="4" Red="1"/></LabelTable>"#;
        let expected = [(1, described(None, Some([255, 128, 0]))), (2, described(Some("a"), None))];
        assert_eq!(labels(xml.as_bytes()), expected);
    }
}
