//! Save and Save as: settle the preview, find where each layer goes, ask before replacing
//! anything unexpected, and write on a thread.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use voxcarve_edit::Layer;

use super::{Question, Then, Workspace};
use crate::document::{Destinations, Snapshot};
use crate::ui::file_dialog::{FileRequest, file_name};

/// A save on its way through its questions.
struct Plan {
    /// Whether to ask for paths even if there are some.
    choosing: bool,
    /// The layers that have no destination yet, the next one last.
    layers: Vec<Layer>,
    to: Destinations,
    then: Then,
}

impl Plan {
    fn with(mut self, layer: Layer, path: PathBuf) -> Self {
        match layer {
            Layer::Scan => self.to.scan = Some(path),
            Layer::Labels => self.to.labels = Some(path),
        }
        self
    }
}

impl Workspace {
    /// Saves the scan and its labels, and runs `then` if all of that succeeded.
    pub(crate) fn save_then(
        &mut self,
        choosing: bool,
        then: impl FnOnce(&mut Self) -> Result<()> + 'static,
    ) {
        self.after_preview(move |workspace| workspace.plan_save(choosing, Box::new(then)));
    }

    fn plan_save(&mut self, choosing: bool, then: Then) -> Result<()> {
        let document = &self.canvas.document;
        let is_due = |layer, has_destination| document.is_unsaved(layer) || has_destination;
        let labels = document.label_file().is_some()
            && is_due(Layer::Labels, choosing || self.destinations.labels.is_some());
        // Someone who only paints labels is not made to copy the scan.
        let scan = is_due(Layer::Scan, self.destinations.scan.is_some()) || !labels;
        let layers = [(Layer::Labels, labels), (Layer::Scan, scan)];
        let layers = layers.into_iter().filter_map(|(layer, due)| due.then_some(layer)).collect();
        self.place_next_layer(Plan { choosing, layers, to: Destinations::default(), then })
    }

    fn place_next_layer(&mut self, mut plan: Plan) -> Result<()> {
        let Some(layer) = plan.layers.pop() else { return self.write(plan) };
        let Some(path) = self.destination(layer).filter(|_| !plan.choosing) else {
            let title = if layer == Layer::Scan { "Save the scan" } else { "Save the labels" };
            let request = FileRequest::save(title, Self::SCAN_ENDINGS, self.suggestion(layer));
            self.request_file(request, move |at, path| at.confirm(plan, layer, path, true));
            return Ok(());
        };
        let named = layer == Layer::Scan || self.destinations.labels.is_some();
        self.confirm(plan, layer, path, named)
    }

    /// `named` is whether the user gave this path, and so knows what is there.
    fn confirm(&mut self, plan: Plan, layer: Layer, path: PathBuf, named: bool) -> Result<()> {
        let document = &self.canvas.document;
        let (other, other_path) = match layer {
            Layer::Scan => (Layer::Labels, None),
            Layer::Labels => (Layer::Scan, plan.to.scan.as_deref()),
        };
        let is_other = |other: &Path| other == path || voxcarve_io::overwrites(&path, other);
        ensure!(
            document.known_file(other, &path).is_none() && !other_path.is_some_and(is_other),
            "{}: the scan and its labels cannot be saved in one file",
            path.display()
        );
        let warning = match document.known_file(layer, &path).filter(|_| path.exists()) {
            Some(known) if known.changed_on_disk() => "has been changed by another program",
            _ if !named && path.exists() => "already exists",
            _ => return self.place_next_layer(plan.with(layer, path)),
        };
        let text = format!("{} {warning}. Saving replaces what it holds now.", path.display());
        let question = Question::new(format!("Replace {}?", file_name(&path)), text);
        self.ask(question.answer("Replace", move |at| at.place_next_layer(plan.with(layer, path))));
        Ok(())
    }

    /// Where a layer goes without asking. Labels follow a scan that `-o` placed.
    fn destination(&self, layer: Layer) -> Option<PathBuf> {
        let Destinations { scan, labels } = &self.destinations;
        match layer {
            Layer::Scan => scan.clone(),
            Layer::Labels => labels.clone().or_else(|| Some(sibling(scan.as_ref()?, "_labels"))),
        }
    }

    fn suggestion(&self, layer: Layer) -> PathBuf {
        let document = &self.canvas.document;
        let scan = document.file().path().unwrap_or("phantom.nii.gz".as_ref());
        let labels = document.label_file().and_then(|file| Some(file.on_disk()?.path()));
        let path = self.destination(layer).unwrap_or_else(|| match (layer, labels) {
            (Layer::Scan, _) => sibling(scan, "_edited"),
            (Layer::Labels, Some(labels)) => sibling(labels, "_edited"),
            (Layer::Labels, None) => sibling(scan, "_labels"),
        });
        std::path::absolute(&path).unwrap_or(path)
    }

    /// The scan's name with no folder and no ending, to name what is exported from it.
    pub fn scan_stem(&self) -> String {
        let path = self.canvas.document.file().path();
        path.and_then(voxcarve_io::nifti_stem)
            .map_or("phantom".into(), |stem| stem.display().to_string())
    }

    fn write(&mut self, plan: Plan) -> Result<()> {
        let snapshot = self.canvas.document.snapshot(&plan.to)?;
        if !snapshot.lacks_steps {
            return self.write_snapshot(snapshot, plan);
        }
        let text = "The GPU failed before the latest edits could be read from it, so the files \
                    would hold the work from before them.";
        let question = Question::new("Save without the latest edits?", text);
        self.ask(question.answer("Save the rest", |at| at.write_snapshot(snapshot, plan)));
        Ok(())
    }

    fn write_snapshot(
        &mut self,
        mut snapshot: Snapshot,
        Plan { to, then, .. }: Plan,
    ) -> Result<()> {
        let names: Vec<_> = to.scan.iter().chain(&to.labels).map(|path| file_name(path)).collect();
        let names = names.join(" and ");
        snapshot.warnings.drain(..).for_each(|warning| self.notices.warn(warning));
        let title = format!("Saving {names}");
        self.spawn(
            title,
            |progress| Ok(snapshot.write(progress)),
            move |workspace, written| {
                let reached = written.reached(to);
                let outcome = workspace.canvas.document.finish_save(written);
                reached.scan.iter().for_each(|path| workspace.settings.remember_file(path));
                let Destinations { scan, labels } = &mut workspace.destinations;
                *scan = reached.scan.or(scan.take());
                *labels = reached.labels.clone().or(labels.take());
                let failure = outcome.as_ref().err().and_then(anyhow::Error::downcast_ref);
                if failure.is_some_and(voxcarve_io::Error::is_cancelled) {
                    workspace.notices.info("Saving was cancelled.");
                    return Ok(());
                }
                outcome.context(
                    "not saved; the work is still open, and Save as can put it elsewhere",
                )?;
                workspace.notices.info(format!("Saved {names}"));
                match reached.labels {
                    Some(path) => workspace.save_label_names(&path, then),
                    None => then(workspace),
                }
            },
        );
        Ok(())
    }
}

/// `head.nii.gz` becomes `head_labels.nii.gz`.
fn sibling(path: &Path, suffix: &str) -> PathBuf {
    let stem = voxcarve_io::nifti_stem(path);
    let name = file_name(path);
    let ending = stem.as_ref().and_then(|stem| name.strip_prefix(&*stem.to_string_lossy()));
    let mut sibling = stem.or(path.file_name().map(Into::into)).unwrap_or_default();
    sibling.extend([suffix, ending.unwrap_or(".nii.gz")].map(OsStr::new));
    path.with_file_name(sibling)
}
