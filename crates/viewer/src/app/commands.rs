//! What keys, menus and buttons do.

use anyhow::Result;
use egui::{Key, Modifiers};
use voxcarve_volume::WorldAxis;

use super::App;
use crate::bindings::Command;
use crate::canvas::ViewId;
use crate::panels::Dialog;

impl App {
    /// `keys` are what the key means and where it is: digits need Shift in some layouts.
    pub(super) fn press_key(
        &mut self,
        ctx: &egui::Context,
        keys: [Option<Key>; 2],
        modifiers: Modifiers,
        repeat: bool,
    ) {
        let [Some(key), _] = keys else { return };
        // A control that was reached with Tab, or an open menu, has its own use for these.
        let for_widgets = ctx.egui_wants_keyboard_input() || ctx.any_popup_open();
        use Key::*;
        if for_widgets
            && matches!(key, ArrowUp | ArrowDown | ArrowLeft | ArrowRight | Enter | Escape)
        {
            return;
        }
        if let Some(command) = Command::of_key(key, modifiers) {
            if !repeat || command.repeats() {
                // Or a dialog that it opens would take the same press as its answer.
                ctx.input_mut(|input| input.consume_key(modifiers, key));
                self.run(command);
            }
        } else if let Some(tool) =
            keys.into_iter().flatten().find_map(|key| self.toolbox.of_key(key))
            && !modifiers.command
        {
            self.choose_tool(tool);
        }
    }

    pub(super) fn choose_tool(&mut self, tool: usize) {
        if self.toolbox.is_chosen(tool) {
            return;
        }
        self.cancel_gesture();
        let (toolbox, workspace) = (&mut self.toolbox, &mut self.workspace);
        workspace.attempt(|workspace| {
            toolbox.choose(tool, &workspace.canvas.document)?;
            if workspace.is_applying() {
                return Ok(());
            }
            if let Some(name) = workspace.preview_name()
                && workspace.preview_changed() != Some(0)
            {
                workspace.notices.info(format!("{name} was only a preview, and was not applied."));
            }
            workspace.cancel_preview()
        });
    }

    pub(super) fn cancel_gesture(&mut self) {
        let outcome = self.gestures.cancel(self.toolbox.chosen(), &mut self.workspace);
        self.workspace.in_gesture = false;
        self.workspace.notices.report(outcome);
    }

    pub(super) fn run(&mut self, command: Command) {
        let outcome = self.try_run(command);
        self.workspace.notices.report(outcome);
    }

    fn try_run(&mut self, command: Command) -> Result<()> {
        use Command::*;
        if matches!(command, Cancel | Undo) {
            let unfinished =
                self.workspace.canvas.document.in_transaction() || self.workspace.is_previewing();
            if command == Cancel && !unfinished && !self.gestures.is_active() {
                self.workspace.notices.clear();
            }
            self.cancel_gesture();
            self.workspace.cancel_preview()?;
            return if command == Undo && !unfinished {
                self.workspace.canvas.undo()
            } else {
                Ok(())
            };
        }
        // These wait for the release; nothing else may move a view or history under a gesture.
        if self.gestures.is_active() && !matches!(command, Save | SaveAs | Quit) {
            return Ok(());
        }
        let workspace = &mut self.workspace;
        let frame = workspace.canvas.document.frame();
        match command {
            Open => workspace.choose_scan(),
            Save | SaveAs => workspace.save_then(command == SaveAs, |_| Ok(())),
            Quit => workspace.quit(),
            Redo => {
                workspace.cancel_preview()?;
                workspace.canvas.redo()?;
            }
            Apply if !workspace.is_previewing() => workspace.wants_apply = true,
            Apply => workspace.apply_preview(),
            SmallerBrush => workspace.brush.resize(-1.0),
            LargerBrush => workspace.brush.resize(1.0),
            NextSlice | PreviousSlice => {
                let axis = match self.focused_view {
                    ViewId::Slice(axis) => axis,
                    ViewId::Volume => WorldAxis::Axial,
                };
                workspace.canvas.slices.step(axis, if command == NextSlice { 1 } else { -1 });
            }
            NextFrame => workspace.show_frame(frame + 1)?,
            PreviousFrame => frame.checked_sub(1).map_or(Ok(()), |at| workspace.show_frame(at))?,
            Maximise => workspace.maximised = workspace.maximised.xor(Some(self.focused_view)),
            ResetViews => {
                let canvas = &mut workspace.canvas;
                canvas.view.camera.look_from(canvas.document.profile().first_view());
                ViewId::ALL.into_iter().for_each(|view| canvas.fit(view));
            }
            Crosshair => workspace.settings.crosshair ^= true,
            Differences => {
                let highlight = !workspace.canvas.highlights_differences();
                workspace.canvas.highlight_differences(highlight)?;
            }
            Screenshot => self.panels.open(Dialog::screenshot(workspace)),
            Preferences => self.panels.open(Dialog::Preferences),
            Help => self.panels.open(Dialog::Help),
            Cancel | Undo => {}
        }
        Ok(())
    }
}
