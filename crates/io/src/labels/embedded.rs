//! Label names in a Caret extension, which Connectome Workbench and TotalSegmentator write.

use std::collections::BTreeMap;

use xml::ParserConfig;
use xml::reader::XmlEvent;

use super::LabelFile;

impl LabelFile {
    /// The names that the header's extensions give to labels, up to the first malformed one.
    pub fn names(&self) -> BTreeMap<u16, String> {
        // TotalSegmentator leaves the code 0, so the contents must tell.
        self.header().extensions().iter().flat_map(|extension| names_in(extension.bytes)).collect()
    }
}

fn names_in(xml: &[u8]) -> Vec<(u16, String)> {
    let reader = ParserConfig::new().cdata_to_characters(true).trim_whitespace(true);
    let (mut names, mut open_label) = (Vec::new(), None);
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
    use super::names_in;

    #[test]
    fn names_are_read_from_padded_xml_and_from_nothing_else() {
        let xml = "<CaretExtension><Date>2020</Date><LabelTable><Label Key=\"0\">???</Label>\
                   <Label Key=\"5\"><![CDATA[liver]]></Label><Label Key=\"70000\">far</Label>\
                   <Label Key=\"6\">L4 &amp; L5</Label></LabelTable></CaretExtension>\0\0";
        assert_eq!(names_in(xml.as_bytes()), [(5, "liver".into()), (6, "L4 & L5".into())]);
        assert_eq!(names_in(b"\x08\x00DICM <Label Key=\"1\">x</Label>"), []);
    }
}
