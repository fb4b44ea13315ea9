//! The document library by itself, with no GL.

use voxcarve_document::{
    Destinations, Document, NamesFile, OpenRequest, Opened, OpenedLabels, Recovery, label_values,
};
use voxcarve_edit::{Action, Backend, Edit, HistoryBudget, Layer, Options, Region};
use voxcarve_io::{LabelStyle, LabelTable, Scan};
use voxcarve_volume::{Encoding, Grid, Progress, Volume};

use crate::support::Scratch;
use crate::viewer::scenes::{self, plates, read};

fn open(scratch: &Scratch, backend: Backend) -> Document {
    let request = OpenRequest::scan(scenes::write(scratch, "scan.nii", &plates()));
    let opened = request.read(&Progress::default()).unwrap();
    Document::new(opened, Options::default().with_backend(backend)).unwrap()
}

fn paint(label: u16) -> Edit {
    Edit::new("Paint", Region::ball([20.0; 3], 1.0), Action::Paint(label))
}

fn rename(document: &mut Document, label: u16, name: &str) {
    let mut style = document.label_names().style(label);
    style.name = name.to_owned();
    document.restyle_label(label, style).unwrap();
}

fn steps_done(document: &Document) -> Vec<&str> {
    let history = document.history();
    history.steps()[..history.steps_done()].iter().map(|step| step.name.as_str()).collect()
}

fn listed(document: &Document) -> Vec<String> {
    let names = document.label_names();
    names.listed().map(|(label, _)| names.title(label)).collect()
}

fn save_labels(document: &mut Document, scratch: &Scratch) {
    let path = scratch.path("seg.nii");
    let destinations = Destinations { scan: None, labels: Some(path.clone()) };
    let written = document.snapshot(&destinations).unwrap().write(&Progress::default());
    document.finish_save(written).unwrap();
    let layer = document.active_label_layer().unwrap();
    assert_eq!(document.save_names_beside(layer, &path).unwrap(), NamesFile::Saved);
}

fn names_colours_and_voxels_are_undone_in_one_order(backend: Backend) {
    let mut document = open(&Scratch::new(), backend);
    assert_eq!(document.apply(&paint(3)).unwrap(), 7);
    rename(&mut document, 3, "Liver");
    document.apply(&paint(0)).unwrap();
    document.restyle_label(3, LabelStyle::new("Liver", [1, 2, 3])).unwrap();
    document.end_restyling();
    assert_eq!(steps_done(&document), ["Paint", "Rename label 3", "Paint", "Recolour label 3"]);

    let default_colour = voxcarve_data::label_colour(3);
    let states = [
        (0.0, "Label 3", default_colour),
        (3.0, "Label 3", default_colour),
        (3.0, "Liver", default_colour),
        (0.0, "Liver", default_colour),
        (0.0, "Liver", [1, 2, 3]),
    ];
    for steps in [3, 2, 1, 0, 1, 2, 3, 4, 0, 4] {
        document.go_to_step(steps).unwrap();
        let style = document.label_names().style(3);
        let label = document.value_at(Layer::Labels, [20; 3]).unwrap();
        assert_eq!((label, style.name.as_str(), style.rgb), states[steps], "after {steps} steps");
        assert_eq!(document.has_unsaved_work(), steps > 0);
    }
    assert_eq!(document.history_as_recipe().edits, [paint(3), paint(0)]);
}

on_each_backend!(names_colours_and_voxels_are_undone_in_one_order);

#[test]
fn a_new_name_takes_the_place_of_undone_voxels() {
    let mut document = open(&Scratch::new(), Backend::Cpu);
    document.apply(&paint(3)).unwrap();
    document.apply(&paint(4)).unwrap();
    document.undo().unwrap();
    rename(&mut document, 3, "Liver");
    document.redo().unwrap();
    assert_eq!(document.value_at(Layer::Labels, [20; 3]), Some(3.0));
    assert_eq!(document.started_editor().unwrap().history().len(), 1, "their memory is freed");
    document.go_to_step(0).unwrap();
    document.go_to_step(9).unwrap();
    assert_eq!(steps_done(&document), ["Paint", "Rename label 3"]);
    assert_eq!(document.value_at(Layer::Labels, [20; 3]), Some(3.0));
}

#[test]
fn a_typed_name_is_one_step_and_one_that_is_typed_back_is_none() {
    let mut document = open(&Scratch::new(), Backend::Cpu);
    for typed in ["L", "Li", "Liver"] {
        rename(&mut document, 3, typed);
    }
    document.end_restyling();
    for typed in ["Live", "Liver"] {
        rename(&mut document, 3, typed);
    }
    document.end_restyling();
    assert_eq!(steps_done(&document), ["Rename label 3"]);
    document.undo().unwrap();
    assert!(listed(&document) == ["Label 3"] && !document.has_unsaved_work());
}

#[test]
fn a_typo_that_is_taken_back_leaves_redo_alone() {
    let mut document = open(&Scratch::new(), Backend::Cpu);
    document.apply(&paint(3)).unwrap();
    document.undo().unwrap();
    rename(&mut document, 3, "Label 3x");
    rename(&mut document, 3, "Label 3");
    document.redo().unwrap();
    assert_eq!(steps_done(&document), ["Paint"]);
}

#[test]
fn a_colour_that_follows_a_name_is_a_step_of_its_own() {
    let mut document = open(&Scratch::new(), Backend::Cpu);
    rename(&mut document, 3, "Liver");
    document.restyle_label(3, LabelStyle::new("Liver", [1, 2, 3])).unwrap();
    document.undo().unwrap();
    assert_eq!(
        document.label_names().style(3),
        LabelStyle::new("Liver", voxcarve_data::label_colour(3))
    );
}

#[test]
fn a_colour_scan_takes_no_labels_or_names() {
    let grid = Grid::with_spacing([2; 3], [1.0; 3]).unwrap();
    let scan = Scan::from_volume(&Volume::from_fn(grid, Encoding::Rgba8, |_| 0.0));
    let mut document = Document::new(Opened::new(scan), Options::default()).unwrap();
    let refusal = document.restyle_label(1, LabelStyle::new("Liver", [1, 2, 3])).unwrap_err();
    assert!(refusal.to_string().contains("view-only"), "{refusal}");
    assert!(!document.has_labels() && !document.has_unsaved_work());
}

#[test]
fn hiding_a_label_is_no_step_and_undo_leaves_it_hidden() {
    let mut document = open(&Scratch::new(), Backend::Cpu);
    rename(&mut document, 3, "Liver");
    document.show_labels(|_| false);
    document.undo().unwrap();
    let style = document.label_names().style(3);
    assert!(style.name == "Label 3" && !style.visible && steps_done(&document).is_empty());
}

#[test]
fn loading_labels_lists_them_and_undo_brings_back_the_names_that_it_replaced() {
    let scratch = Scratch::new();
    let mut document = open(&scratch, Backend::Cpu);
    document.apply(&paint(3)).unwrap();
    rename(&mut document, 3, "Liver");
    let other = scenes::volume(|[x, ..]| [3.0, 9.0, 0.0][x % 3]);
    let path = scenes::write(&scratch, "other.nii", &other);
    scratch.write("other.names.txt", "3 250 0 0 1 1 1 \"Spleen\"\n");
    let header = document.original().unwrap().header();
    let labels =
        OpenedLabels::read(&path, header, Default::default(), &Progress::default()).unwrap();
    document.load_labels(labels).unwrap();
    assert!(listed(&document) == ["3  Spleen", "Label 9"] && !document.has_unsaved_work());

    document.undo().unwrap();
    assert!(listed(&document) == ["3  Liver"] && document.is_unsaved(Layer::Labels));
    let layer = document.copy_layer(Layer::Labels).unwrap();
    assert_eq!(label_values(&layer).iter().filter(|&&label| label != 0).count(), 7);
    document.redo().unwrap();
    assert!(listed(&document) == ["3  Spleen", "Label 9"] && !document.has_unsaved_work());
}

#[test]
fn opened_labels_are_listed_before_any_editor_starts() {
    let scratch = Scratch::new();
    let mut request = OpenRequest::scan(scenes::write(&scratch, "scan.nii", &plates()));
    request.labels = request.scan.clone();
    let opened = request.read(&Progress::default()).unwrap();
    let document = Document::new(opened, Options::default()).unwrap();
    assert_eq!(listed(&document), ["Label 3", "Label 200"]);
    assert!(document.started_editor().is_none() && !document.has_unsaved_work());
}

#[test]
fn an_undone_name_that_was_saved_is_saved_and_recovered_as_undone() {
    let scratch = Scratch::new();
    let journals = scratch.path("journals");
    let mut document = open(&scratch, Backend::Cpu);
    document.start_journal(&journals).unwrap();
    document.apply(&paint(3)).unwrap();
    rename(&mut document, 3, "Liver");
    save_labels(&mut document, &scratch);
    assert!(!document.has_unsaved_work());
    document.undo().unwrap();
    assert!(document.has_unsaved_work() && document.flush_journal());
    drop(document);

    let mut document = open(&scratch, Backend::Cpu);
    let abandoned = document.start_journal(&journals).unwrap().unwrap();
    let scan = document.original().unwrap();
    document.recover(Recovery::read(abandoned, scan, &Progress::default()).unwrap()).unwrap();
    assert!(listed(&document) == ["Label 3"] && document.has_unsaved_work());
    save_labels(&mut document, &scratch);
    let names = LabelTable::open(scratch.path("seg.names.txt")).unwrap();
    assert_eq!(names.labels[&3].name, "Label 3");
    assert_eq!(read(&scratch.path("seg.nii")).value([20; 3]), Some(3.0));
}

#[test]
fn names_stay_undoable_back_to_the_last_step_whose_voxels_were_dropped() {
    let mut document = open(&Scratch::new(), Backend::Cpu);
    rename(&mut document, 3, "Liver");
    document.apply(&paint(3)).unwrap();
    rename(&mut document, 3, "Spleen");
    document.end_restyling();
    document.set_history_budget(HistoryBudget::NONE).unwrap();
    assert_eq!(document.history().dropped_steps(), 2);
    (0..3).for_each(|_| document.undo().unwrap());
    assert!(listed(&document) == ["3  Liver"] && document.has_unsaved_work());
    assert_eq!(document.value_at(Layer::Labels, [20; 3]), Some(3.0));
}

#[test]
fn a_journal_of_version_1_is_recovered_whole() {
    let scratch = Scratch::new();
    scratch.write("old.journal", include_bytes!("../../crates/journal/fixtures/v1.journal"));
    let grid = Grid::with_spacing([37, 20, 18], [1.0; 3]).unwrap();
    let ramp = Volume::from_fn(grid, Encoding::U16, |[x, y, z]| (x + y + z) as f64);
    let scan = Scan::from_volume(&ramp);
    let mut document = Document::new(Opened::new(scan.clone()), Options::default()).unwrap();
    let abandoned = document.start_journal(scratch.folder()).unwrap().unwrap();
    document.recover(Recovery::read(abandoned, &scan, &Progress::default()).unwrap()).unwrap();

    assert_eq!(document.value_at(Layer::Scan, [36, 19, 17]), Some(500.0));
    assert_eq!(document.value_at(Layer::Labels, [36, 19, 17]), Some(3.0));
    assert_eq!(document.label_names().style(3), LabelStyle::new("Liver", [255, 0, 0]));
    assert!(document.has_cleared_header() && document.has_unsaved_work());
}
