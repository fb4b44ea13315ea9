//! An edit that a lock or a hidden label has stopped, and the one click that would let it through.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    UnlockScan,
    UnlockLabel(u16),
    ShowLabel(u16),
    ChangeHiddenLabels,
    TurnMaskingOff,
}

impl Remedy {
    /// The text of its button.
    pub fn button(self) -> &'static str {
        match self {
            Self::UnlockScan | Self::UnlockLabel(_) => "Unlock it",
            Self::ShowLabel(_) => "Show it",
            Self::ChangeHiddenLabels => "Change hidden labels too",
            Self::TurnMaskingOff => "Turn masking off",
        }
    }
}

/// It is shown as a notice with a button, and not as an error.
#[derive(Clone, Debug)]
pub struct Blocked {
    text: String,
    pub remedy: Remedy,
}

impl Blocked {
    pub fn new(text: impl Into<String>, remedy: Remedy) -> Self {
        Self { text: text.into(), remedy }
    }
}

impl fmt::Display for Blocked {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl std::error::Error for Blocked {}
