//! The elements of a DICOM file or of one item in it, and their values.

use dicom_core::{Tag, VR};
use dicom_dictionary_std::tags;
use dicom_encoding::text::{SpecificCharacterSet, TextCodec};

/// Values stay bytes until they are asked for, so a malformed one that nobody needs does no harm.
#[derive(Clone, Default)]
pub(crate) struct DataSet {
    pub(super) elements: Vec<Element>,
    pub(super) character_set: SpecificCharacterSet,
}

#[derive(Clone)]
pub(super) struct Element {
    pub tag: Tag,
    pub value: Value,
}

#[derive(Clone)]
pub(super) enum Value {
    /// Binary numbers are little-endian, whatever the file's order.
    Bytes(VR, Vec<u8>),
    Items(Vec<DataSet>),
}

impl DataSet {
    fn value(&self, tag: Tag) -> Option<&Value> {
        self.elements.iter().find(|element| element.tag == tag).map(|element| &element.value)
    }

    /// The tag and the VR of each element, in the file's order.
    pub fn elements(&self) -> impl Iterator<Item = (Tag, VR)> {
        self.elements.iter().map(|element| match element.value {
            Value::Bytes(vr, _) => (element.tag, vr),
            Value::Items(_) => (element.tag, VR::SQ),
        })
    }

    pub fn bytes(&self, tag: Tag) -> Option<&[u8]> {
        match self.value(tag)? {
            Value::Bytes(_, bytes) => Some(bytes),
            Value::Items(_) => None,
        }
    }

    /// Text without its padding, or `None` if there is none. Backslashes separate several values.
    pub fn text(&self, tag: Tag) -> Option<String> {
        let text = self.character_set.decode(self.bytes(tag)?).ok()?;
        let text = text.trim_matches([' ', '\0']);
        (!text.is_empty()).then(|| text.to_owned())
    }

    /// Every value, or none if one is not a finite number.
    pub fn numbers(&self, tag: Tag) -> Vec<f64> {
        let Some(Value::Bytes(vr, bytes)) = self.value(tag) else {
            return Vec::new();
        };
        let numbers = match vr {
            VR::US => binary_numbers(bytes, u16::from_le_bytes),
            VR::SS => binary_numbers(bytes, i16::from_le_bytes),
            VR::UL => binary_numbers(bytes, u32::from_le_bytes),
            VR::SL => binary_numbers(bytes, i32::from_le_bytes),
            VR::FL => binary_numbers(bytes, f32::from_le_bytes),
            VR::FD => binary_numbers(bytes, f64::from_le_bytes),
            _ => bytes.split(|&byte| byte == b'\\').map(decimal_number).collect(),
        };
        if numbers.iter().all(|number| number.is_finite()) { numbers } else { Vec::new() }
    }

    pub fn number(&self, tag: Tag) -> Option<f64> {
        self.numbers(tag).first().copied()
    }

    pub fn integer(&self, tag: Tag) -> Option<i64> {
        self.number(tag).map(|number| number as i64)
    }

    /// `None` unless there are exactly `N` numbers.
    pub fn array<const N: usize>(&self, tag: Tag) -> Option<[f64; N]> {
        self.numbers(tag).try_into().ok()
    }

    pub fn items(&self, tag: Tag) -> &[DataSet] {
        match self.value(tag) {
            Some(Value::Items(items)) => items,
            _ => &[],
        }
    }

    pub fn item(&self, tag: Tag) -> Option<&DataSet> {
        self.items(tag).first()
    }

    /// One of an enhanced file's groups of elements: the frame's own, or else the shared one.
    pub fn functional_group(&self, frame: usize, group: Tag) -> Option<&DataSet> {
        let own = self.items(tags::PER_FRAME_FUNCTIONAL_GROUPS_SEQUENCE).get(frame);
        let shared = || self.item(tags::SHARED_FUNCTIONAL_GROUPS_SEQUENCE)?.item(group);
        own.and_then(|groups| groups.item(group)).or_else(shared)
    }

    pub fn remove(&mut self, tag: Tag) {
        self.elements.retain(|element| element.tag != tag);
    }
}

/// Shows no value, as it could name a patient in a log.
impl std::fmt::Debug for DataSet {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "DataSet({} elements)", self.elements.len())
    }
}

fn binary_numbers<const N: usize, T: Into<f64>>(bytes: &[u8], read: fn([u8; N]) -> T) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&number| read(number).into()).collect()
}

/// NaN if it is no number. Some writers use their locale's decimal comma.
pub(crate) fn decimal_number(bytes: &[u8]) -> f64 {
    let text = String::from_utf8_lossy(bytes).replace(',', ".");
    text.trim_matches([' ', '\0']).parse().unwrap_or(f64::NAN)
}
