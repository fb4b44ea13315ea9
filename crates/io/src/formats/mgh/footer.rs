//! What follows the voxels: five numbers about the acquisition, and then tagged blocks.

use std::collections::BTreeMap;

use super::colour_table::ColourTable;
use crate::metadata::readable_text;
use crate::{Extension, FieldValue, HeaderField, HeaderLabel, HeaderText};

const PARAMETERS: [&str; 4] = ["tr_ms", "flip_angle_rad", "te_ms", "ti_ms"];

/// The size of the four parameters and the field of view. Readers compute that last for themselves.
const PARAMETER_BYTES: usize = 20;

const COLOUR_TABLE: i32 = 1;
const COMMAND_LINE: i32 = 3;
const OLD_TRANSFORM: i32 = 30;
const TRANSFORM: i32 = 31;
const PHASE_ENCODING: i32 = 41;
const FRAME_DETAILS: i32 = 42;
const FIELD_STRENGTH: i32 = 43;

/// Tags that state no length, so that nothing after them can be found.
const WITHOUT_LENGTH: [i32; 6] = [2, 10, 11, 12, 15, 20];

/// Any part of it may be missing.
#[derive(Clone, Debug)]
pub(super) struct Footer(pub Vec<u8>);

enum Block<'a> {
    Colours(ColourTable<'a>),
    Tagged {
        tag: i32,
        contents: &'a [u8],
    },
    /// All that is left, from the first tag that cannot be read.
    Unread(&'a [u8]),
}

impl Footer {
    /// A footer that says nothing else of the acquisition.
    pub fn new(repetition_time_s: Option<f64>) -> Self {
        let milliseconds = 1e3 * repetition_time_s.unwrap_or(0.0);
        let mut bytes = (milliseconds as f32).to_be_bytes().to_vec();
        bytes.resize(PARAMETER_BYTES, 0);
        Self(bytes)
    }

    pub fn repetition_time_s(&self) -> Option<f64> {
        let milliseconds = f32::from_be_bytes(Bytes(&self.0).word()?);
        Some(f64::from(milliseconds) / 1e3)
    }

    pub fn fields(&self) -> impl Iterator<Item = HeaderField> {
        let mut rest = Bytes(&self.0);
        PARAMETERS.into_iter().map(move |name| {
            let value = rest.word().map(|word| FieldValue::Real(f32::from_be_bytes(word).into()));
            HeaderField { name, value: value.unwrap_or(FieldValue::Absent) }
        })
    }

    pub fn texts(&self) -> impl Iterator<Item = HeaderText> {
        self.blocks().filter_map(|block| {
            let (field, bytes) = match block {
                Block::Colours(table) => ("colour table's file", table.file_name),
                Block::Tagged { tag, contents } => (text_field(tag)?, contents),
                Block::Unread(bytes) => ("after the voxels", bytes),
            };
            Some(HeaderText { field: field.into(), text: readable_text(bytes) })
        })
    }

    /// The blocks that are not text, but may hold some.
    pub fn extensions(&self) -> Vec<Extension<'_>> {
        let extension = |block| match block {
            Block::Tagged { tag, contents } if is_field_strength(tag, contents) => None,
            Block::Tagged { tag, contents } if text_field(tag).is_none() => {
                let kind = if tag == FRAME_DETAILS { "frame details" } else { "other" };
                Some(Extension { kind, bytes: contents })
            }
            _ => None,
        };
        self.blocks().filter_map(extension).collect()
    }

    pub fn described_labels(&self) -> BTreeMap<u32, HeaderLabel> {
        let labels = |block| match block {
            Block::Colours(table) => Some(table.labels),
            _ => None,
        };
        self.blocks().find_map(labels).unwrap_or_default()
    }

    /// Keeps the parameters, the field strength, and a colour table without the name of its file.
    pub fn without_text(&self) -> Self {
        let mut kept = self.0[..self.0.len().min(PARAMETER_BYTES)].to_vec();
        for block in self.blocks() {
            match block {
                Block::Colours(table) => {
                    kept.extend(COLOUR_TABLE.to_be_bytes());
                    kept.extend(table.without_file_name());
                }
                Block::Tagged { tag, contents } if is_field_strength(tag, contents) => {
                    kept.extend(tag.to_be_bytes());
                    kept.extend((contents.len() as u64).to_be_bytes());
                    kept.extend(contents);
                }
                _ => {}
            }
        }
        Self(kept)
    }

    fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        let mut rest = Bytes(self.0.get(PARAMETER_BYTES..).unwrap_or_default());
        std::iter::from_fn(move || {
            let all = Some(rest.0).filter(|all| !all.is_empty())?;
            next_block(&mut rest).or_else(|| {
                rest = Bytes(&[]);
                Some(Block::Unread(all))
            })
        })
    }
}

fn next_block<'a>(bytes: &mut Bytes<'a>) -> Option<Block<'a>> {
    let tag = bytes.integer()?;
    let contents = match tag {
        COLOUR_TABLE => return ColourTable::read(bytes).map(Block::Colours),
        OLD_TRANSFORM => bytes.counted()?,
        _ if tag <= 0 || WITHOUT_LENGTH.contains(&tag) => return None,
        _ => {
            // The length has 64 bits, and no footer is long enough to need the first 32.
            bytes.integer().filter(|&high| high == 0)?;
            bytes.counted()?
        }
    };
    Some(Block::Tagged { tag, contents })
}

fn text_field(tag: i32) -> Option<&'static str> {
    match tag {
        COMMAND_LINE => Some("command line"),
        OLD_TRANSFORM | TRANSFORM => Some("transform"),
        PHASE_ENCODING => Some("phase encoding"),
        _ => None,
    }
}

fn is_field_strength(tag: i32, contents: &[u8]) -> bool {
    tag == FIELD_STRENGTH && contents.len() == size_of::<f32>()
}

/// The bytes that are still to be read. Each method gives `None` if there are too few.
pub(super) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    fn word(&mut self) -> Option<[u8; 4]> {
        self.0.split_off(..4)?.try_into().ok()
    }

    pub fn integer(&mut self) -> Option<i32> {
        self.word().map(i32::from_be_bytes)
    }

    /// A length, and then that many bytes.
    pub fn counted(&mut self) -> Option<&'a [u8]> {
        let length = usize::try_from(self.integer()?).ok()?;
        self.0.split_off(..length)
    }
}
