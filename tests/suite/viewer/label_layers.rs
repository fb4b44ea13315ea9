//! Several label layers, in the document alone and through the viewer's Labels tab.

mod document;
mod one_file;
mod panel;

use std::path::PathBuf;

use voxcarve_document::{Document, LabelLayerId, label_values};
use voxcarve_edit::{Action, Edit, Region};
use voxcarve_volume::VoxelBox;

use super::scenes;
use crate::support::Scratch;

/// A label over a range of x. Later ones cover earlier ones.
type Band = (u16, std::ops::Range<usize>);

fn label_at(x: usize, bands: &[Band]) -> u16 {
    bands.iter().rfind(|(_, range)| range.contains(&x)).map_or(0, |(label, _)| *label)
}

fn write_bands(scratch: &Scratch, name: &str, bands: &[Band]) -> PathBuf {
    scenes::write(scratch, name, &scenes::volume(|[x, ..]| label_at(x, bands).into()))
}

fn paint(document: &mut Document, (label, range): Band) {
    let band = Region::Box {
        min_mm: [range.start as f64 - 0.5, -1.0, -1.0],
        max_mm: [range.end as f64 - 0.5, 99.0, 99.0],
    };
    document.apply(&Edit::new("Paint", band, Action::Paint(label))).unwrap();
}

fn has_bands(labels: &[u16], bands: &[Band]) -> bool {
    let expected = VoxelBox::whole(scenes::DIMS).voxels().map(|[x, ..]| label_at(x, bands));
    expected.eq(labels.iter().copied())
}

fn id(document: &Document, name: &str) -> LabelLayerId {
    let layer = document.label_layers().into_iter().find(|layer| layer.name == name);
    layer.unwrap_or_else(|| panic!("no layer is named {name}: {:?}", layers(document))).id
}

/// Each layer's name, in brackets if it is active, and with a star if it is unsaved.
fn layers(document: &Document) -> Vec<String> {
    let title = |layer: voxcarve_document::LabelLayerInfo| {
        let name = format!("{}{}", layer.name, if layer.is_unsaved { "*" } else { "" });
        if layer.is_active { format!("[{name}]") } else { name }
    };
    document.label_layers().into_iter().map(title).collect()
}

/// Checks a layer's voxels, and its texture if it has one.
#[track_caller]
fn expect(document: &mut Document, name: &str, bands: &[Band]) {
    let id = id(document, name);
    let voxels = document.copy_label_layer(id).unwrap();
    let row = &label_values(&voxels)[..scenes::DIMS[0]];
    assert!(has_bands(label_values(&voxels), bands), "{name} begins with {row:?}");
    if let Some(texture) = document.label_layer(id).unwrap().texture {
        assert!(texture.read().unwrap() == *voxels.texels(), "the texture of {name} differs");
    }
}

#[track_caller]
fn expect_file(scratch: &Scratch, name: &str, bands: &[Band]) {
    let file = scenes::read(&scratch.path(name));
    let voxels = file.grid().bounds().voxels().map(|at| file.value(at).unwrap() as u16);
    assert!(has_bands(&Vec::from_iter(voxels), bands), "{name}");
}

fn name_label(document: &mut Document, label: u16, name: &str) {
    let mut style = document.label_names().style(label);
    style.name = name.to_owned();
    document.restyle_label(label, style).unwrap();
    document.end_restyling();
}
