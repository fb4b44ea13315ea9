//! The part of the dialog that chooses another volume's grid.

use std::path::PathBuf;
use std::task::Poll;

use egui::Ui;
use voxcarve_document::Document;
use voxcarve_io::{ReadOptions, read_grid_with};
use voxcarve_volume::Grid;

use crate::services::{Reply, Services};
use crate::ui::file_dialog::{FileRequest, file_name};
use crate::ui::widgets;

pub(super) struct LikeForm {
    /// The chosen volume's name, and its grid.
    chosen: Option<(String, Grid)>,
    asked_file: Option<Reply<PathBuf>>,
}

fn overlays(document: &Document) -> impl Iterator<Item = (String, Grid)> {
    document.volumes().iter().map(|it| (it.opened.name.clone(), *it.opened.voxels.grid()))
}

impl LikeForm {
    pub fn new(document: &Document) -> Self {
        Self { chosen: overlays(document).next(), asked_file: None }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &Document,
        services: &mut Services,
    ) -> Option<Grid> {
        if let Some(Poll::Ready(answer)) = self.asked_file.as_ref().map(Reply::poll) {
            self.asked_file = None;
            let options = ReadOptions { resample_slices: true, ..ReadOptions::default() };
            if let Ok(path) = answer
                && let Some(grid) = services.notices.report(read_grid_with(&path, options))
            {
                self.chosen = Some((file_name(&path), grid));
            }
        }
        let shown = self.chosen.as_ref().map_or("Choose…".to_owned(), |(name, _)| name.clone());
        let tip = "The overlay or the file whose size, spacing and axes the copy gets";
        widgets::drop_down(ui, "Grid of", tip, shown, |ui| {
            for (name, grid) in overlays(document) {
                ui.selectable_value(&mut self.chosen, Some((name.clone(), grid)), name);
            }
            if ui.selectable_label(false, "A file…").clicked() {
                let request = FileRequest::scan("Take the grid of a file");
                self.asked_file = Some(services.dialogs.choose_file(request));
            }
        });
        self.chosen.as_ref().map(|(_, grid)| *grid)
    }
}
