//! ITK-SNAP's label description format: one label a line, as
//! `INDEX RED GREEN BLUE OPACITY VISIBLE MESH_VISIBLE "NAME"`, with `#` starting a comment line.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use crate::error::{At, Result};
use crate::{LabelDescription, LabelDescriptions, LabelTableError, read_text, write_atomically};

const PREAMBLE: &str = "\
# ITK-SnAP Label Description File
# IDX   -R-  -G-  -B-  -A--  VIS MSH  LABEL
    0     0    0    0     0    0   0  \"Clear Label\"
";

/// How one label is named and drawn.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabelStyle {
    /// What users call it.
    pub name: String,
    /// Its colour.
    pub rgb: [u8; 3],
    /// From 0, clear, to 1.
    pub opacity: f32,
    /// Whether it is drawn.
    pub visible: bool,
    /// Whether ITK-SNAP draws it in 3D.
    pub mesh_visible: bool,
}

impl LabelStyle {
    /// An opaque, visible label.
    pub fn new(name: impl Into<String>, rgb: [u8; 3]) -> Self {
        Self { name: name.into(), rgb, opacity: 1.0, visible: true, mesh_visible: true }
    }
}

/// What a label file's own header says of one label.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeaderLabel {
    /// Its name, if it has one there.
    pub name: Option<String>,
    /// Its colour, if it has one there.
    pub rgb: Option<[u8; 3]>,
}

impl HeaderLabel {
    /// A style with as much of it replaced as the header gives.
    pub fn over(&self, mut style: LabelStyle) -> LabelStyle {
        if let Some(name) = &self.name {
            style.name.clone_from(name);
        }
        style.rgb = self.rgb.unwrap_or(style.rgb);
        style
    }
}

/// The names and colours of labels.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelTable {
    /// By label. 0 is no label, and is left out.
    pub labels: BTreeMap<u16, LabelStyle>,
}

impl LabelTable {
    /// Reads an ITK-SNAP label description file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&read_text(&path)?).at(path.as_ref())
    }

    /// Writes an ITK-SNAP label description file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path, |out| out.write_all(self.to_itk_snap().as_bytes()))
    }

    /// Reads the text of an ITK-SNAP label description.
    pub fn parse(text: &str) -> Result<Self, LabelTableError> {
        let entry = |(number, it): (u32, LabelDescription)| {
            let LabelDescription { name, rgb, opacity, visible, mesh_visible } = it;
            let name = name.unwrap_or_else(|| format!("Label {number}"));
            let rgb = rgb.unwrap_or([128; 3]);
            Some((number.try_into().ok()?, LabelStyle { name, rgb, opacity, visible, mesh_visible }))
        };
        let described = LabelDescriptions::parse(text)?.labels;
        Ok(Self { labels: described.into_iter().filter_map(entry).collect() })
    }

    /// The text of an ITK-SNAP label description. The format cannot escape a quote or a line break
    /// in a name, so they become an apostrophe and a space. ITK-SNAP refuses a whole file for one
    /// empty name, so that becomes `Label N`.
    pub fn to_itk_snap(&self) -> String {
        let mut text = PREAMBLE.to_owned();
        for (label, style) in self.labels.range(1..) {
            let LabelStyle { rgb: [red, green, blue], opacity, .. } = style;
            let [visible, mesh] = [style.visible, style.mesh_visible].map(u8::from);
            let mut name = style.name.replace('"', "'").replace(char::is_control, " ");
            if name.trim().is_empty() {
                name = format!("Label {label}");
            }
            let _ = writeln!(
                text,
                "{label:5} {red:5} {green:4} {blue:4} {opacity:5} {visible:4} {mesh:3}  \"{name}\""
            );
        }
        text
    }
}
