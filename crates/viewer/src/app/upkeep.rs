//! The chores that follow each frame: what was put off at the start, the journal, and warnings.

use voxcarve_document::Document;

use crate::scan::OpenScan;
use crate::services::{Notices, Services};

/// By the end of this frame, counted from 1, the first picture is on the screen.
const FRAME_AFTER_FIRST_PICTURE: u64 = 2;

#[derive(Default)]
pub(super) struct Upkeep {
    frames_drawn: u64,
    has_warned_of_full_history: bool,
}

impl Upkeep {
    pub fn end_frame(&mut self, ctx: &egui::Context, scan: &mut OpenScan, services: &mut Services) {
        self.frames_drawn += 1;
        scan.remember_choices_in(&mut services.settings);
        if self.frames_drawn == FRAME_AFTER_FIRST_PICTURE {
            start_deferred_work(scan, services);
        }
        if self.frames_drawn <= FRAME_AFTER_FIRST_PICTURE {
            ctx.request_repaint();
        }
        if let Some(review) = &mut scan.review {
            services.notices.report(review.store_finished_count());
        }
        let document = &mut scan.canvas.document;
        // A drag changes a label's colour in every frame, so the journal waits for its end.
        if !ctx.input(|input| input.pointer.any_down()) {
            document.journal_notes();
            if !ctx.text_edit_focused() && !ctx.any_popup_open() {
                document.end_restyling();
            }
        }
        self.report_problems(ctx, document, &mut services.notices);
    }

    fn report_problems(
        &mut self,
        ctx: &egui::Context,
        document: &mut Document,
        notices: &mut Notices,
    ) {
        let mut warnings = document.take_warnings();
        if document.history().dropped_steps() > 0 && !self.has_warned_of_full_history {
            self.has_warned_of_full_history = true;
            let warning = "History is full, so its oldest steps can no longer be undone. Restore \
                           still brings back the opened scan, and Preferences can give history \
                           more memory.";
            warnings.push(warning.to_owned());
        }
        for warning in warnings {
            notices.warn(warning);
            ctx.request_repaint();
        }
        if let Some(error) = document.take_journal_error() {
            notices.error(error);
            ctx.request_repaint();
        }
    }
}

/// Starts what would have delayed the first picture.
fn start_deferred_work(scan: &mut OpenScan, services: &mut Services) {
    let document = &mut scan.canvas.document;
    if !document.is_colour() {
        services.notices.report(document.start_editor());
    }
    services.save_settings();
    if let Some(review) = &mut scan.review {
        review.read_ahead();
    }
}
