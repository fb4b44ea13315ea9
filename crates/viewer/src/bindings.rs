//! What the keyboard and the pointer do. Menus, tooltips and the F1 help all read these tables.

use egui::{Key, KeyboardShortcut, Modifiers};

/// Something that a key, a menu or a button asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Open,
    Save,
    SaveAs,
    SaveProject,
    Screenshot,
    Quit,
    Undo,
    Redo,
    Apply,
    Cancel,
    SmallerBrush,
    LargerBrush,
    NextSlice,
    PreviousSlice,
    NextFrame,
    PreviousFrame,
    Maximise,
    ResetViews,
    Crosshair,
    Differences,
    HideLabels,
    NextLabel,
    PreviousLabel,
    LockScan,
    NextCase,
    PreviousCase,
    MarkGood,
    MarkUnsure,
    MarkBad,
    Preferences,
    Help,
}

pub struct Binding {
    pub command: Command,
    pub name: &'static str,
    pub keys: &'static [(Modifiers, Key)],
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

const fn bind(command: Command, name: &'static str, keys: &'static [(Modifiers, Key)]) -> Binding {
    Binding { command, name, keys }
}

pub const KEYS: &[Binding] = &[
    bind(Command::Open, "Open…", &[(CTRL, Key::O)]),
    bind(Command::Save, "Save", &[(CTRL, Key::S)]),
    bind(Command::SaveAs, "Save as…", &[(CTRL_SHIFT, Key::S)]),
    bind(Command::SaveProject, "Save project…", &[(CTRL, Key::P)]),
    bind(Command::Screenshot, "Screenshot…", &[(PLAIN, Key::F12)]),
    bind(Command::Quit, "Quit", &[(CTRL, Key::Q)]),
    bind(Command::Undo, "Undo", &[(CTRL, Key::Z)]),
    bind(Command::Redo, "Redo", &[(CTRL_SHIFT, Key::Z), (CTRL, Key::Y)]),
    bind(Command::Apply, "Apply the tool or preview", &[(PLAIN, Key::Enter)]),
    bind(Command::Cancel, "Cancel the gesture or preview", &[(PLAIN, Key::Escape)]),
    bind(Command::SmallerBrush, "Smaller brush", &[(PLAIN, Key::OpenBracket)]),
    bind(Command::LargerBrush, "Larger brush", &[(PLAIN, Key::CloseBracket)]),
    bind(Command::NextSlice, "Next slice", &[(PLAIN, Key::ArrowUp), (PLAIN, Key::ArrowRight)]),
    bind(
        Command::PreviousSlice,
        "Previous slice",
        &[(PLAIN, Key::ArrowDown), (PLAIN, Key::ArrowLeft)],
    ),
    bind(Command::NextFrame, "Next frame", &[(PLAIN, Key::Period)]),
    bind(Command::PreviousFrame, "Previous frame", &[(PLAIN, Key::Comma)]),
    bind(Command::Maximise, "Maximise a view, or show all", &[(PLAIN, Key::M)]),
    bind(Command::ResetViews, "Reset the views", &[(PLAIN, Key::R)]),
    bind(Command::Crosshair, "Crosshair", &[(PLAIN, Key::X)]),
    bind(Command::Differences, "Highlight changes", &[(PLAIN, Key::D)]),
    bind(Command::HideLabels, "Hide or show the labels", &[(PLAIN, Key::H)]),
    bind(Command::NextLabel, "Next label", &[(PLAIN, Key::N)]),
    bind(Command::PreviousLabel, "Previous label", &[(SHIFT, Key::N)]),
    bind(Command::LockScan, "Lock or unlock the scan", &[(PLAIN, Key::L)]),
    bind(Command::NextCase, "Review: save and go on", &[(PLAIN, Key::PageDown)]),
    bind(Command::PreviousCase, "Review: go back", &[(PLAIN, Key::PageUp)]),
    bind(Command::MarkGood, "Review: mark as good", &[(PLAIN, Key::F5)]),
    bind(Command::MarkUnsure, "Review: mark as unsure", &[(PLAIN, Key::F6)]),
    bind(Command::MarkBad, "Review: mark as bad", &[(PLAIN, Key::F7)]),
    bind(Command::Preferences, "Preferences…", &[(CTRL, Key::Comma)]),
    bind(Command::Help, "Keys and mouse", &[(PLAIN, Key::F1)]),
];

/// Each gesture, with what it does in the 3D view and on a slice.
pub const POINTER: &[[&str; 3]] = &[
    ["Left drag", "The tool; rotates if begun off the volume", "The tool"],
    ["Left drag with Navigate", "Rotate", "Move the crosshair"],
    ["Left drag on a dot of the crosshair", "", "Turn the other two slices"],
    ["Alt + left drag with Ruler", "Start on a measurement", "Start on a measurement"],
    ["Right drag", "Rotate", "Zoom"],
    ["Middle drag, Space + drag", "Pan", "Pan"],
    ["Wheel", "Zoom", "Next slice"],
    ["Ctrl + wheel", "Zoom", "Zoom"],
    ["Shift + wheel", "Brush size", "Brush size"],
    ["Shift + move", "Set the crosshair", "Set the crosshair"],
    ["Alt + left drag with Paint", "Erase the label", "Erase the label"],
    ["Alt + left drag with Seeds", "An outside stroke", "An outside stroke"],
    ["Shift + click with Paint or Seeds", "Pick a label", "Pick a label"],
    ["Ctrl + left drag", "Shift the transfer function", "Window and level"],
];

impl Command {
    /// The command that a key press asks for.
    pub fn of_key(key: Key, held: Modifiers) -> Option<Self> {
        // Many layouts need AltGr or Shift for a bracket.
        let is_bracket = matches!(key, Key::OpenBracket | Key::CloseBracket);
        let matches = |&(modifiers, bound): &(Modifiers, Key)| {
            bound == key && (is_bracket || held.matches_exact(modifiers))
        };
        KEYS.iter().find(|binding| binding.keys.iter().any(matches)).map(|found| found.command)
    }

    /// Whether holding its key repeats it.
    pub fn repeats(self) -> bool {
        use Command::*;
        let steps = [NextSlice, PreviousSlice, NextFrame, PreviousFrame, NextLabel, PreviousLabel];
        steps.contains(&self) || [Undo, Redo, SmallerBrush, LargerBrush].contains(&self)
    }

    pub fn binding(self) -> &'static Binding {
        KEYS.iter().find(|binding| binding.command == self).expect("every command is in KEYS")
    }
}

impl Binding {
    /// Its shortcuts as text, the usual one first.
    pub fn shortcuts(&self) -> impl Iterator<Item = String> {
        self.keys.iter().map(|&(modifiers, key)| match key {
            Key::OpenBracket | Key::CloseBracket => key.symbol_or_name().to_owned(),
            _ => KeyboardShortcut::new(modifiers, key).format(&egui::ModifierNames::NAMES, false),
        })
    }

    pub fn shortcut(&self) -> String {
        self.shortcuts().next().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_hides_another() {
        for binding in KEYS {
            for &(modifiers, key) in binding.keys {
                assert_eq!(Command::of_key(key, modifiers), Some(binding.command));
            }
        }
    }
}
