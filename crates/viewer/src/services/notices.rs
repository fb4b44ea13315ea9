//! Messages over the corner of the views. Information goes away by itself; a problem stays until it
//! is dismissed.

use std::io::Write;
use std::time::{Duration, Instant};

use egui::{Align2, Color32, Sense, Stroke};

use super::remedy::{Blocked, Remedy};
use crate::ui::{theme, widgets};

const NEWS_TIME: Duration = Duration::from_secs(5);
/// Long enough to read a notice and reach its button.
const OFFER_TIME: Duration = Duration::from_secs(10);
const MOST_SHOWN: usize = 4;

struct Notice {
    text: String,
    colour: Color32,
    until: Option<Instant>,
    remedy: Option<Remedy>,
}

#[derive(Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    pub fn info(&mut self, text: impl Into<String>) {
        self.push(text.into(), theme::ACCENT, Some(Instant::now() + NEWS_TIME));
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.push(text.into(), theme::WARNING, None);
    }

    /// Says why an edit was stopped, with a button that lifts the obstacle.
    pub fn offer(&mut self, blocked: Blocked) {
        self.push_offer(blocked.to_string(), blocked.remedy);
    }

    fn push_offer(&mut self, text: String, remedy: Remedy) {
        self.push(text, theme::WARNING, Some(Instant::now() + OFFER_TIME));
        if let Some(notice) = self.0.last_mut() {
            notice.remedy = Some(remedy);
        }
    }

    /// Removes the notices that a remedy has answered.
    pub fn withdraw_offers_of(&mut self, remedy: Remedy) {
        self.0.retain(|notice| notice.remedy != Some(remedy));
    }

    /// Shows an error and its causes, and prints them. One that recurs is reported once.
    pub fn error(&mut self, error: impl Into<anyhow::Error>) {
        let error = error.into();
        let text = format!("{error:#}");
        if let Some(blocked) = error.downcast_ref::<Blocked>() {
            self.push_offer(text, blocked.remedy);
        } else if !self.texts().any(|shown| shown == text) {
            let _ = writeln!(std::io::stderr(), "error: {}", voxcarve_io::printable(&text));
            self.push(text, theme::ERROR, None);
        }
    }

    /// The value, or `None` once the error is shown.
    pub fn report<T>(&mut self, result: Result<T, impl Into<anyhow::Error>>) -> Option<T> {
        result.map_err(|error| self.error(error)).ok()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|notice| notice.text.as_str())
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn push(&mut self, text: String, colour: Color32, until: Option<Instant>) {
        log::info!("notice: {text}");
        self.0.retain(|notice| notice.text != text);
        self.0.push(Notice { text, colour, until, remedy: None });
        self.0.drain(..self.0.len().saturating_sub(MOST_SHOWN));
    }

    /// Returns the remedy whose button was clicked.
    pub fn show(&mut self, ctx: &egui::Context, over: egui::Rect) -> Option<Remedy> {
        let now = Instant::now();
        self.0.retain(|notice| notice.until.is_none_or(|until| until > now));
        if let Some(next) = self.0.iter().filter_map(|notice| notice.until).min() {
            ctx.request_repaint_after(next - now);
        }
        if self.0.is_empty() {
            return None;
        }
        let mut chosen = None;
        let area = egui::Area::new(egui::Id::unique("notices")).order(egui::Order::Foreground);
        let area = area.pivot(Align2::CENTER_BOTTOM).default_width(520.0);
        area.fixed_pos(over.center_bottom() - egui::vec2(0.0, 14.0)).show(ctx, |ui| {
            ui.set_max_width(520.0_f32.min(over.width() - 40.0));
            self.0.retain(|notice| {
                let frame = egui::Frame::popup(ui.style()).inner_margin(10);
                let shown = frame.stroke(Stroke::new(1.0, notice.colour)).show(ui, |ui| {
                    ui.label(&notice.text);
                    if let Some(remedy) = notice.remedy
                        && ui.button(remedy.button()).clicked()
                    {
                        chosen = Some(remedy);
                    }
                    if notice.until.is_none() {
                        widgets::hint(ui, "Click to dismiss");
                    }
                });
                // Sensing clicks on the whole notice would take them from its button.
                notice.remedy.is_some() || !shown.response.interact(Sense::CLICK).clicked()
            });
        });
        chosen
    }
}
