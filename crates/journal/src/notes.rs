use serde::{Deserialize, Serialize};

/// Unsaved work that is not voxels.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// The label layers, in their order. A document's only layer may be left out.
    pub layers: Vec<LayerNotes>,
    /// The number of the active layer, if it is one of several.
    pub active: Option<u32>,
    /// The number of the layer that it is compared with.
    pub reference: Option<u32>,
    /// Whether the header's text is to be left out of saves.
    pub clears_header: bool,
}

/// What is known of a label layer besides its voxels.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LayerNotes {
    /// Its number in the journal.
    pub number: u32,
    /// What the user calls it.
    pub name: Option<String>,
    /// Whether it is not drawn while another layer is active.
    pub is_hidden: bool,
    /// Its labels' names and colours, as an ITK-SNAP label description, if no file holds them.
    pub label_names: Option<String>,
}

/// Notes of any version.
#[derive(Deserialize)]
struct StoredNotes {
    #[serde(flatten)]
    notes: Notes,
    /// Version 1 kept its one layer's names here.
    label_names: Option<String>,
}

impl Notes {
    pub(crate) fn from_json(json: &[u8]) -> serde_json::Result<Self> {
        let StoredNotes { mut notes, label_names } = serde_json::from_slice(json)?;
        if label_names.is_some() {
            notes.layers = vec![LayerNotes { label_names, ..LayerNotes::default() }];
        }
        Ok(notes)
    }
}
