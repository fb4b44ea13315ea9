//! The names and looks of a layer's labels, by their codes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::numbers::{LabelNumbers, TooManyLabels};
use crate::error::{At, Cause, Result};
use crate::{LabelDescription, LabelDescriptions, TableFormat};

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

    /// How the label with this number looks until something describes it.
    pub fn default_for(number: u32) -> Self {
        // Past 65535 the colours start again, without the black of 0.
        let in_palette = number.checked_sub(1).map_or(0, |index| index % u32::from(u16::MAX) + 1);
        Self::new(format!("Label {number}"), voxcarve_data::label_colour(in_palette as u16))
    }

    fn described(number: u32, description: LabelDescription) -> Self {
        let LabelDescription { name, rgb, opacity, visible, mesh_visible } = description;
        let named = HeaderLabel { name, rgb }.over(Self::default_for(number));
        Self { opacity, visible, mesh_visible, ..named }
    }

    fn description(&self) -> LabelDescription {
        let Self { name, rgb, opacity, visible, mesh_visible } = self.clone();
        LabelDescription { name: Some(name), rgb: Some(rgb), opacity, visible, mesh_visible }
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

/// The names and colours of labels. Two tables are equal if they say the same of each number.
#[derive(Clone, Debug, Default)]
pub struct LabelTable {
    /// By code. 0 is no label, and is left out.
    pub labels: BTreeMap<u16, LabelStyle>,
    /// What the codes stand for.
    pub numbers: LabelNumbers,
}

impl PartialEq for LabelTable {
    fn eq(&self, other: &Self) -> bool {
        self.by_number() == other.by_number()
    }
}

impl LabelTable {
    /// Reads a table of any kind. What it does not say of a label is as by default.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::of(LabelDescriptions::open(&path)?).at(path.as_ref())
    }

    /// The same, from its text.
    pub fn parse(text: &str) -> Result<Self> {
        let read = || Ok::<_, Cause>(Self::of(LabelDescriptions::parse(text)?)?);
        read().at("the label table".as_ref())
    }

    fn of(descriptions: LabelDescriptions) -> Result<Self, TooManyLabels> {
        let mut numbers = LabelNumbers::default();
        numbers.include(descriptions.labels.keys().copied(), &BTreeSet::new())?;
        let entry = |(number, description)| {
            Some((numbers.code(number)?, LabelStyle::described(number, description)))
        };
        Ok(Self { labels: descriptions.labels.into_iter().filter_map(entry).collect(), numbers })
    }

    /// A label's name and look, whether or not the table has it.
    pub fn style(&self, code: u16) -> LabelStyle {
        let default = || LabelStyle::default_for(self.numbers.number(code));
        self.labels.get(&code).cloned().unwrap_or_else(default)
    }

    /// Its labels, by their numbers.
    pub fn by_number(&self) -> BTreeMap<u32, &LabelStyle> {
        self.labels.range(1..).map(|(&code, style)| (self.numbers.number(code), style)).collect()
    }

    /// The same table by other codes. A label that has none there is left out.
    #[must_use]
    pub fn recoded(self, numbers: &LabelNumbers) -> Self {
        let entry = |(code, style)| Some((numbers.translate(&self.numbers, code)?, style));
        let labels = self.labels.into_iter().filter_map(entry).collect();
        Self { labels, numbers: numbers.clone() }
    }

    /// Writes an ITK-SNAP label description file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_as(path, TableFormat::ItkSnap)
    }

    /// Writes a table of any kind.
    pub fn save_as(&self, path: impl AsRef<Path>, format: TableFormat) -> Result<()> {
        self.descriptions().save(path, format)
    }

    /// The text of an ITK-SNAP label description.
    pub fn to_itk_snap(&self) -> String {
        self.descriptions().to_text(TableFormat::ItkSnap)
    }

    fn descriptions(&self) -> LabelDescriptions {
        let styles = self.by_number().into_iter();
        let labels = styles.map(|(number, style)| (number, style.description())).collect();
        LabelDescriptions { labels }
    }
}

impl From<TooManyLabels> for Cause {
    fn from(cause: TooManyLabels) -> Self {
        Self::Unsupported(cause.to_string())
    }
}
