//! Everything around the views.

mod clipping;
mod dialogs;
mod exports;
mod frames;
mod header_text;
mod help;
mod history;
mod labels;
mod look_files;
mod masking;
mod measurements;
mod menu;
mod screenshot;
mod slice_display;
mod status;
mod toolbox;
mod transfer_editor;
mod volume_display;

use std::time::Duration;

use egui::{Frame, Margin, Panel, ScrollArea, Ui};

pub(crate) use self::dialogs::Dialog;
use self::history::HistoryList;
use self::labels::LabelPanel;
use self::status::StatusBar;
pub(crate) use self::toolbox::Toolbox;
use self::volume_display::VolumeDisplay;
use crate::tools::Pointer;
use crate::ui::{theme, widgets};
use crate::workspace::Workspace;

const SIDE_WIDTH: f32 = 268.0;

/// Below this width the display panel gives its room to the views, until it is asked for.
const NARROW_WINDOW: f32 = 1000.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Volume,
    Slices,
    Labels,
}

/// What the panels remember between frames. It starts afresh with each scan.
#[derive(Default)]
pub(crate) struct Panels {
    tab: Tab,
    shows_display: Option<bool>,
    volume_display: VolumeDisplay,
    labels: LabelPanel,
    history: HistoryList,
    status: StatusBar,
    dialog: Option<Dialog>,
}

impl Panels {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        toolbox: &mut Toolbox,
        pointer: Option<&Pointer>,
        workspace: &mut Workspace,
    ) {
        let frame = |x, y| Frame::NONE.fill(theme::PANEL).inner_margin(Margin::symmetric(x, y));
        let mut shows_display = self.shows_display.unwrap_or(ui.available_width() >= NARROW_WINDOW);
        Panel::top("menu").frame(frame(6, 3)).show(ui, |ui| {
            let before = shows_display;
            menu::show(ui, &mut shows_display, workspace);
            self.shows_display =
                Some(shows_display).filter(|&now| now != before).or(self.shows_display);
        });
        Panel::bottom("status").frame(frame(10, 2)).show(ui, |ui| {
            self.status.show(ui, pointer, workspace);
        });
        let side = |panel: Panel| panel.exact_size(SIDE_WIDTH).resizable(false).frame(frame(0, 8));
        side(Panel::left("tools")).show(ui, |ui| {
            scrolled(ui, |ui| {
                toolbox.show(ui, workspace);
                masking::show(ui, workspace);
                widgets::section(ui, "History", true, |ui| self.history.show(ui, workspace));
            });
        });
        if shows_display {
            side(Panel::right("display")).show(ui, |ui| self.show_display(ui, workspace));
        }
        if workspace.canvas.document.file().frame_count() > 1 {
            Panel::bottom("frames").frame(frame(10, 4)).show(ui, |ui| frames::show(ui, workspace));
        }
    }

    fn show_display(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        if std::mem::take(&mut workspace.labels.wants_panel) {
            self.tab = Tab::Labels;
        }
        Frame::NONE.inner_margin(Margin::symmetric(10, 0)).show(ui, |ui| {
            widgets::segments(
                ui,
                &mut self.tab,
                &[(Tab::Volume, "3D view"), (Tab::Slices, "Slices"), (Tab::Labels, "Labels")],
            );
        });
        ui.add_space(4.0);
        scrolled(ui, |ui| match self.tab {
            Tab::Volume => self.volume_display.show(ui, workspace),
            Tab::Slices => slice_display::show(ui, workspace),
            Tab::Labels => self.labels.show(ui, workspace),
        });
    }

    pub fn set_frame_time(&mut self, time: Duration) {
        self.status.frame_time = Some(time);
    }

    pub fn open(&mut self, dialog: Dialog) {
        self.dialog = Some(dialog);
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn show_dialogs(
        &mut self,
        ctx: &egui::Context,
        toolbox: &Toolbox,
        workspace: &mut Workspace,
    ) {
        self.dialog = workspace.wanted_dialog.take().or(self.dialog.take());
        if !workspace.is_asking()
            && self.dialog.take_if(|dialog| !dialog.show(ctx, toolbox, workspace)).is_some()
        {
            ctx.request_repaint();
        }
    }
}

/// The margin is inside, so that the scroll bar lies beside the controls and not over them.
fn scrolled(ui: &mut Ui, body: impl FnOnce(&mut Ui)) {
    let area = ScrollArea::vertical().auto_shrink(false);
    area.content_margin(Margin::symmetric(10, 0)).show(ui, body);
}
