//! ITK-SNAP's label description format: one label a line, as
//! `INDEX RED GREEN BLUE OPACITY VISIBLE MESH_VISIBLE "NAME"`, with `#` starting a comment line.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::str::FromStr;

use crate::error::{At, Result};
use crate::{read_text, write_atomically};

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

/// What is wrong with a label description, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct LabelTableError {
    line: usize,
    problem: String,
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
        if text.trim().is_empty() {
            return Err(LabelTableError { line: 1, problem: "the file is empty".into() });
        }
        let mut labels = BTreeMap::new();
        let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim);
        for (line, text) in (1..).zip(lines) {
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            let error = |problem| LabelTableError { line, problem };
            let (label, style) = parse_line(text).map_err(error)?;
            if labels.insert(label, style.clone()).is_some_and(|earlier| earlier != style) {
                return Err(error(format!("label {label} was already described differently")));
            }
        }
        labels.remove(&0);
        Ok(Self { labels })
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

fn parse_line(mut rest: &str) -> Result<(u16, LabelStyle), String> {
    const CHANNEL: &str = "a whole number from 0 to 255";
    let rest = &mut rest;
    let label = take_number(rest, "the label", "a whole number from 0 to 65535", |_| true)?;
    let mut rgb = [0; 3];
    for (channel, name) in rgb.iter_mut().zip(["red", "green", "blue"]) {
        *channel = take_number(rest, name, CHANNEL, |_| true)?;
    }
    let opacity = take_number(rest, "the opacity", "a number from 0 to 1", |opacity| {
        (0.0..=1.0).contains(opacity)
    })?;
    let mut flag =
        |name| take_number(rest, name, "0 or 1", |&flag: &u8| flag <= 1).map(|flag| flag == 1);
    let visible = flag("the visibility")?;
    let mesh_visible = flag("the mesh visibility")?;
    let name = match rest.strip_prefix('"') {
        Some(quoted) => quoted.rsplit_once('"').ok_or("the name has no closing quote")?.0,
        None => rest.trim_matches(['“', '”']),
    };
    if name.contains(char::REPLACEMENT_CHARACTER) {
        return Err("the name is not UTF-8; save the file with that encoding".into());
    }
    Ok((label, LabelStyle { name: name.to_owned(), rgb, opacity, visible, mesh_visible }))
}

/// Takes the next word off a line, and parses it.
fn take_number<T: FromStr>(
    rest: &mut &str,
    name: &str,
    wanted: &str,
    is_allowed: impl Fn(&T) -> bool,
) -> Result<T, String> {
    let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
    *rest = after.trim_start();
    word.parse().ok().filter(is_allowed).ok_or_else(|| {
        let found: String = word.chars().take(40).collect();
        format!(
            "{name} must be {wanted}, not {found:?}; a line is \
             INDEX RED GREEN BLUE OPACITY VISIBLE MESH_VISIBLE \"NAME\", separated by spaces"
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "# comment\n0 0 0 0 0 0 0 \"Clear Label\"\n\
        300 255 0 16 0.5 1 0 \"Left # kidney\"\n";

    #[test]
    fn a_table_survives_a_round_trip() {
        let table = LabelTable::parse(CLEAN).unwrap();
        let kidney = LabelStyle::new("Left # kidney", [255, 0, 16]);
        let kidney = LabelStyle { opacity: 0.5, mesh_visible: false, ..kidney };
        assert_eq!(table.labels, [(300, kidney)].into());
        assert_eq!(LabelTable::parse(&table.to_itk_snap()), Ok(table));
    }

    #[test]
    fn tables_from_ordinary_editors_read_as_clean_ones() {
        let folder = tempfile::tempdir().unwrap();
        let windows =
            format!("\u{feff}{}", CLEAN.replace('\n', " \r\n\r\n").replace(" 255", "\t255"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.into_bytes(), utf16, CLEAN.replace('\n', "\r").into_bytes()] {
            let path = folder.path().join("labels.txt");
            std::fs::write(&path, bytes).unwrap();
            assert_eq!(LabelTable::open(path).ok(), LabelTable::parse(CLEAN).ok());
        }
    }

    #[test]
    fn a_near_miss_names_its_line() {
        assert!(LabelTable::parse("\n").unwrap_err().to_string().contains("empty"));
        for (line, problem) in [
            ("1 256 0 0 1 1 1 \"a\"", "red must be"),
            ("1 0 0 0 0,5 1 1 \"a\"", "opacity must be"),
            ("1 0 0 0 1 1 \"a\"", "mesh visibility"),
            ("1 0 0 0 1 1 1 \"a", "closing quote"),
            ("300 0 0 0 1 1 1 \"a\"", "already described"),
        ] {
            let message = LabelTable::parse(&format!("{CLEAN}{line}")).unwrap_err().to_string();
            assert!(message.starts_with("line 4: ") && message.contains(problem), "{message}");
        }
    }

    #[test]
    fn no_name_is_written_empty() {
        for name in ["", " \n"] {
            let table = LabelTable { labels: [(7, LabelStyle::new(name, [1; 3]))].into() };
            assert!(table.to_itk_snap().ends_with("\"Label 7\"\n"));
        }
    }

    #[test]
    fn a_name_cannot_add_a_label() {
        let injected = LabelStyle::new("a\"\n2 0 0 0 1 1 1 \"b", [1; 3]);
        let text = LabelTable { labels: [(1, injected)].into() }.to_itk_snap();
        assert_eq!(LabelTable::parse(&text).unwrap().labels.len(), 1);
    }
}
