//! Everything around the views.

mod clipping;
mod crop;
mod dialogs;
mod frames;
mod header_text;
mod help;
mod history;
mod journals;
mod label_stats;
mod label_table;
mod labels;
mod masking;
mod menu;
mod overlays;
mod response;
mod review_bar;
mod screenshot;
mod side;
mod slice_display;
mod status;
mod still;
mod transfer_editor;
mod volume_display;

use std::time::Duration;

use egui::{Frame, Margin, Panel, Ui};

pub(crate) use self::dialogs::Dialog;
use self::history::HistoryList;
use self::labels::LabelPanel;
use self::overlays::OverlayPanel;
use self::side::scrolled;
use self::status::StatusBar;
pub(crate) use self::still::Activity;
use self::still::Still;
use self::volume_display::VolumeDisplay;
use crate::request::Request;
use crate::scan::OpenScan;
use crate::services::Services;
use crate::settings::PANEL_WIDTHS;
use crate::tools::{ToolContext, Toolbox};
use crate::ui::{theme, widgets};
use crate::view_space::Pointer;

/// Below this width the display panel gives its room to the views, until it is asked for.
const NARROW_WINDOW: f32 = 1000.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Volume,
    Slices,
    Overlays,
    Labels,
}

/// What the panels remember between frames. It starts afresh with each scan.
#[derive(Default)]
pub(crate) struct Panels {
    tab: Tab,
    /// Whether the display panel shows, once the user has said so.
    shows_display: Option<bool>,
    volume_display: VolumeDisplay,
    overlays: OverlayPanel,
    labels: LabelPanel,
    history: HistoryList,
    status: StatusBar,
    /// For the left panel, and for the right.
    stills: [Still; 2],
    /// Whether the Labels tab has come forward, which it does when labels first appear.
    has_shown_labels: bool,
}

impl Panels {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        toolbox: &mut Toolbox,
        pointer: Option<&Pointer>,
        activity: Activity,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Option<Request> {
        let frame = |x, y| Frame::NONE.fill(theme::PANEL).inner_margin(Margin::symmetric(x, y));
        let showed_display = self.shows_display.unwrap_or(ui.available_width() >= NARROW_WINDOW);
        let mut shows_display = showed_display;
        let menu = Panel::top("menu")
            .frame(frame(6, 3))
            .show(ui, |ui| menu::show(ui, &mut shows_display, scan, services));
        if shows_display != showed_display {
            self.shows_display = Some(shows_display);
        }
        let status = Panel::bottom("status")
            .frame(frame(10, 2))
            .show(ui, |ui| self.status.show(ui, pointer, scan, &services.jobs));
        let [mut tools_width, mut display_width] = services.settings.panel_widths;
        let for_display = if shows_display { PANEL_WIDTHS[0] } else { 0.0 };
        let [mut left, mut right] = std::mem::take(&mut self.stills);
        let from_tools =
            side::show(ui, Panel::left("tools"), &mut tools_width, for_display, |ui| {
                left.show(ui, activity, |ui| {
                    scrolled(ui, |ui| self.show_tools(ui, toolbox, scan, services))
                })
            });
        let mut request = menu.inner.or(status.inner).or(from_tools);
        if shows_display {
            let display =
                |ui: &mut Ui| right.show(ui, activity, |ui| self.show_display(ui, scan, services));
            let panel = Panel::right("display");
            request = request.or(side::show(ui, panel, &mut display_width, 0.0, display));
        }
        self.stills = [left, right];
        services.settings.panel_widths = [tools_width, display_width];
        if scan.canvas.document.frame_count() > 1 {
            Panel::bottom("frames")
                .frame(frame(10, 4))
                .show(ui, |ui| frames::show(ui, scan, &mut services.notices));
        }
        request
    }

    fn show_tools(
        &mut self,
        ui: &mut Ui,
        toolbox: &mut Toolbox,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Option<Request> {
        let from_tools = toolbox.show(ui, &mut ToolContext::new(scan, &mut services.notices));
        masking::show(ui, scan);
        let from_history = widgets::section(ui, "History", |ui| {
            self.history.show(ui, scan, &mut services.notices)
        });
        from_tools.or(from_history.flatten())
    }

    fn show_display(
        &mut self,
        ui: &mut Ui,
        scan: &mut OpenScan,
        services: &mut Services,
    ) -> Option<Request> {
        if self.overlays.choose_new_overlay(&scan.canvas) {
            self.tab = Tab::Overlays;
        }
        if scan.canvas.document.has_labels() && !self.has_shown_labels {
            self.has_shown_labels = true;
            self.tab = Tab::Labels;
        }
        Frame::NONE.inner_margin(Margin::symmetric(10, 0)).show(ui, |ui| {
            widgets::segments(
                ui,
                &mut self.tab,
                &[
                    (Tab::Volume, "3D view"),
                    (Tab::Slices, "Slices"),
                    (Tab::Overlays, "Overlays"),
                    (Tab::Labels, "Labels"),
                ],
            );
        });
        ui.add_space(4.0);
        scrolled(ui, |ui| match self.tab {
            Tab::Volume => self.volume_display.show(ui, scan, &mut services.notices),
            Tab::Slices => {
                slice_display::show_tab(ui, scan, services);
                None
            }
            Tab::Overlays => self.overlays.show(ui, &mut scan.canvas, services),
            Tab::Labels => self.labels.show(ui, scan, services),
        })
    }

    /// Shows the tab that was showing for another scan, and the display panel if that did.
    pub fn keep_arrangement_of(&mut self, earlier: &Self) {
        self.tab = earlier.tab;
        self.shows_display = earlier.shows_display;
        self.has_shown_labels = earlier.has_shown_labels;
    }

    pub fn set_frame_time(&mut self, time: Duration) {
        self.status.frame_time = Some(time);
    }
}
