//! Whether a key is for a text field or a control, and if not, what it asks for.

use egui::{Key, Modifiers};

use crate::bindings::Command;
use crate::request::Request;
use crate::tools::Toolbox;

/// A press of a key.
pub(super) struct KeyPress {
    /// What the key means in the user's layout.
    pub key: Key,
    /// Where it is on the keyboard. Digits need Shift in some layouts, and still choose tools.
    pub physical_key: Option<Key>,
    pub modifiers: Modifiers,
    pub is_repeat: bool,
}

#[derive(Default)]
pub(super) struct Keyboard {
    was_typing: bool,
}

impl Keyboard {
    pub fn request_of(
        &self,
        press: &KeyPress,
        ctx: &egui::Context,
        toolbox: &Toolbox,
    ) -> Option<Request> {
        use Key::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Enter, Escape};
        let KeyPress { key, physical_key, modifiers, is_repeat } = *press;
        // egui takes the focus from a text field as soon as Esc is pressed, so the last frame's
        // focus counts too.
        let is_typing = self.was_typing || ctx.text_edit_focused();
        // The keys of a review work even while the case's note is being typed.
        let is_for_review =
            matches!(key, Key::PageDown | Key::PageUp | Key::F5 | Key::F6 | Key::F7);
        let is_for_text =
            is_typing && !is_for_review && (!modifiers.command || matches!(key, Key::Z | Key::Y));
        // A control that was reached with Tab, or an open menu, has its own use for these.
        let is_for_control = (ctx.egui_wants_keyboard_input() || egui::Popup::is_any_open(ctx))
            && matches!(key, ArrowUp | ArrowDown | ArrowLeft | ArrowRight | Enter | Escape);
        if is_for_text || is_for_control {
            return None;
        }
        match Command::of_key(key, modifiers) {
            Some(command) if is_repeat && !command.repeats() => None,
            Some(command) => {
                // Otherwise a dialog that it opens would take the same press as its answer.
                ctx.input_mut(|input| input.consume_key(modifiers, key));
                Some(Request::Command(command))
            }
            None if modifiers.command => None,
            None => {
                let mut keys = [key].into_iter().chain(physical_key);
                keys.find_map(|key| toolbox.name_for_key(key)).map(Request::ChooseTool)
            }
        }
    }

    pub fn end_frame(&mut self, ctx: &egui::Context) {
        self.was_typing = ctx.text_edit_focused();
    }
}
