//! Files made from the document that are not the document: meshes, cropped copies, masks, tables.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use voxcarve_edit::Layer;
use voxcarve_io::mesh::{Mesh, Surface};
use voxcarve_io::{LabelStats, NiftiFile, label_stats};
use voxcarve_raycast::CropBox;
use voxcarve_volume::nalgebra::Point3;
use voxcarve_volume::{Grid, Progress, Volume, VoxelBox};

use super::Workspace;
use super::labels::label_values;
use crate::ui::file_dialog::{FileRequest, file_name};
use crate::ui::widgets;

/// What a cropped copy must hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// The voxels of the frame shown that have at least this value.
    AtLeast(f64),
    Label(u16),
    Box(CropBox),
}

impl Workspace {
    /// A layer's committed voxels, in the frame shown.
    pub(super) fn snapshot(&mut self, layer: Layer) -> Result<Volume> {
        let document = &mut self.canvas.document;
        let exists = layer == Layer::Scan || document.label_file().is_some();
        ensure!(exists, "there are no labels yet; paint or load some first");
        Ok(document.editor()?.snapshot(layer)?)
    }

    /// Settles the preview, takes what is needed with `prepare`, and asks for a file. What
    /// `prepare` returned then writes it on a thread, and gives the end of the message.
    fn export<Write>(
        &mut self,
        request: FileRequest,
        prepare: impl FnOnce(&mut Self) -> Result<Write> + 'static,
    ) where
        Write: FnOnce(&Path, &Progress) -> Result<String> + Send + 'static,
    {
        self.after_preview(|workspace| {
            let write = prepare(workspace)?;
            workspace.request_file(request, |workspace, path| {
                let (document, name) = (&workspace.canvas.document, file_name(&path));
                let is_open = |layer| document.known_file(layer, &path).is_some();
                ensure!(
                    !is_open(Layer::Scan) && !is_open(Layer::Labels),
                    "{}: an export cannot replace the scan or the labels being edited",
                    path.display()
                );
                workspace.spawn(
                    format!("Saving {name}"),
                    move |progress| write(&path, progress),
                    move |workspace, details| {
                        workspace.notices.info(format!("Saved {name}{details}"));
                        Ok(())
                    },
                );
                Ok(())
            });
            Ok(())
        });
    }

    /// The first of `endings` is the format that is suggested.
    pub fn export_mesh(&mut self, surface: Surface, passes: u32, endings: &'static [&'static str]) {
        let (layer, suffix) = match surface {
            Surface::Label(label) => (Layer::Labels, format!("_label{label}")),
            _ => (Layer::Scan, String::new()),
        };
        let name = format!("{}{suffix}{}", self.scan_stem(), endings[0]);
        self.export(FileRequest::save("Save the mesh", endings, name), move |workspace| {
            let volume = workspace.snapshot(layer)?;
            Ok(move |path: &Path, progress: &Progress| {
                let mut mesh = Mesh::extract(&volume, surface, &progress.stage(0, 3))?;
                mesh.smooth(passes, &progress.stage(1, 3))?;
                mesh.save(path, &progress.stage(2, 3))?;
                let (triangles, ml) = (mesh.triangles().len() as u64, mesh.volume_ml());
                let (triangles, ml) = (widgets::count(triangles), widgets::rounded(ml, ml));
                Ok(format!(": {triangles} triangles around {ml} mL"))
            })
        });
    }

    /// The active label as 1 and all else as 0.
    pub fn export_mask(&mut self) {
        let label = self.labels.active();
        let name = format!("{}_mask{label}.nii.gz", self.scan_stem());
        let title = format!("Export {} as a mask", self.labels.style(label).name);
        self.export(FileRequest::save(&title, Self::SCAN_ENDINGS, name), move |workspace| {
            let layer = workspace.snapshot(Layer::Labels)?;
            let scan = workspace.canvas.document.file().clone();
            Ok(move |path: &Path, progress: &Progress| {
                ensure!(label_values(&layer).contains(&label), "no voxel has label {label}");
                NiftiFile::mask(scan.header(), &layer, label).save(path, &[], progress)?;
                Ok(String::new())
            })
        });
    }

    pub fn export_cropped(&mut self, layer: Layer, extent: Extent, margin_mm: f64) {
        let of = if layer == Layer::Labels { "_labels" } else { "" };
        let name = format!("{}{of}_cropped.nii.gz", self.scan_stem());
        let request = FileRequest::save("Save the cropped copy", Self::SCAN_ENDINGS, name);
        self.export(request, move |workspace| {
            let searched = match extent {
                Extent::AtLeast(_) => Some(workspace.snapshot(Layer::Scan)?),
                Extent::Label(_) => Some(workspace.snapshot(Layer::Labels)?),
                Extent::Box(_) => None,
            };
            let labels = (layer == Layer::Labels).then(|| workspace.snapshot(layer)).transpose()?;
            let document = &mut workspace.canvas.document;
            let (scan, edited) = (document.file().clone(), document.edited_frames()?);
            Ok(move |path: &Path, progress: &Progress| {
                let grid = scan.grid();
                let margin = grid.spacing_mm().map(|mm| (margin_mm / mm - 1e-4).ceil() as usize);
                let bounds = extent.bounds(grid, searched.as_ref());
                let bounds = bounds.context("there is no voxel to crop around")?;
                let bounds = bounds.grown(margin, grid.dims());
                let cropped = match labels {
                    Some(labels) => {
                        NiftiFile::from_labels(scan.header(), &labels)?.cropped(&bounds, &[])
                    }
                    None => scan.cropped(&bounds, &edited),
                };
                cropped?.save(path, &[], progress)?;
                Ok(format!(": {} voxels", bounds.size().map(|edge| edge.to_string()).join(" × ")))
            })
        });
    }

    /// Measures every label in the frame shown, and hands the rows to `then`.
    pub fn measure_labels(&mut self, then: impl FnOnce(&mut Self, Vec<LabelStats>) + 'static) {
        self.after_preview(|workspace| {
            let (labels, scan) =
                (workspace.snapshot(Layer::Labels)?, workspace.snapshot(Layer::Scan)?);
            let measure = move |_: &_| Ok(label_stats(&scan, label_values(&labels))?);
            workspace.spawn("Measuring", measure, |workspace, rows| {
                then(workspace, rows);
                Ok(())
            });
            Ok(())
        });
    }

    pub fn export_measurements(&mut self, rows: &[LabelStats]) {
        let table = voxcarve_io::label_stats_csv(rows, |label| self.labels.given_name(label));
        let name = format!("{}_labels.csv", self.scan_stem());
        self.export(FileRequest::save("Export the measurements", &[".csv"], name), |_| {
            Ok(move |path: &Path, _: &Progress| {
                voxcarve_io::write_atomically(path, |out| out.write_all(table.as_bytes()))?;
                Ok(String::new())
            })
        });
    }
}

impl Extent {
    /// The smallest box of voxels around it. `searched` is the layer that it is of.
    fn bounds(self, grid: &Grid, searched: Option<&Volume>) -> Option<VoxelBox> {
        let whole = grid.bounds();
        VoxelBox::around(grid.dims(), |voxel| {
            let value = searched.map(|volume| volume.value_at(whole.offset_of(voxel)));
            match self {
                Self::AtLeast(level) => value >= Some(level),
                Self::Label(label) => value == Some(label.into()),
                Self::Box(crop) => {
                    let centre = grid.world_mm(voxel.map(|index| index as f64));
                    Point3::from(crop.min_mm) <= centre && centre <= Point3::from(crop.max_mm)
                }
            }
        })
    }
}
