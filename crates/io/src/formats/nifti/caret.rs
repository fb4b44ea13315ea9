//! Label names in a Caret extension, which Connectome Workbench and TotalSegmentator write.

use xml::ParserConfig;
use xml::reader::XmlEvent;

/// Each label with its name, up to the first malformed part of the XML.
pub(super) fn label_names(xml: &[u8]) -> Vec<(u16, String)> {
    let reader = ParserConfig::new().cdata_to_characters(true).trim_whitespace(true);
    let mut names = Vec::new();
    let mut open_label = None;
    for event in reader.create_reader(xml).into_iter().map_while(Result::ok) {
        match event {
            XmlEvent::StartElement { name, attributes, .. } if name.local_name == "Label" => {
                let key = attributes.iter().find(|attribute| attribute.name.local_name == "Key");
                open_label = key.and_then(|key| key.value.parse().ok()).filter(|&label| label != 0);
            }
            XmlEvent::Characters(name) => names.extend(open_label.map(|label| (label, name))),
            XmlEvent::EndElement { .. } => open_label = None,
            _ => {}
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::label_names;

    #[test]
    fn names_are_read_from_padded_xml_and_from_nothing_else() {
        let xml = "<CaretExtension><Date>2020</Date><LabelTable><Label Key=\"0\">???</Label>\
                   <Label Key=\"5\"><![CDATA[liver]]></Label><Label Key=\"70000\">far</Label>\
                   <Label Key=\"6\">L4 &amp; L5</Label></LabelTable></CaretExtension>\0\0";
        assert_eq!(label_names(xml.as_bytes()), [(5, "liver".into()), (6, "L4 & L5".into())]);
        assert_eq!(label_names(b"\x08\x00DICM <Label Key=\"1\">x</Label>"), []);
    }
}
