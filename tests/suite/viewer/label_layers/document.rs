use std::fs;

use voxcarve_document::{DocumentLayer, OpenRequest, Opened, OpenedLabels, Recovery, SaveFiles};
use voxcarve_edit::{Backend, Fault, HistoryBudget, Layer, Options};
use voxcarve_gl::Gl;
use voxcarve_io::{LabelStyle, LabelTable};
use voxcarve_volume::Progress;

use super::*;
use crate::support::headless;

const SEG: Band = (1, 0..20);
const TRUTH: Band = (1, 4..24);

fn with_files() -> Scratch {
    let scratch = Scratch::new();
    scenes::write(&scratch, "scan.nii", &scenes::plates());
    write_bands(&scratch, "seg.nii", &[SEG]);
    write_bands(&scratch, "truth.nii", &[TRUTH]);
    scratch
}

fn read(scratch: &Scratch, labels: Option<&str>) -> Opened {
    let mut request = OpenRequest::scan(scratch.path("scan.nii"));
    request.labels = labels.map(|name| scratch.path(name));
    request.read(&Progress::default()).unwrap()
}

fn open(scratch: &Scratch, labels: Option<&str>) -> Document {
    Document::new(read(scratch, labels), Options::default().with_backend(Backend::Cpu)).unwrap()
}

fn labels(document: &Document, scratch: &Scratch, name: &str) -> OpenedLabels {
    let header = document.original().unwrap().header();
    OpenedLabels::read(&scratch.path(name), header, Default::default(), &Progress::default())
        .unwrap()
}

fn add_file(document: &mut Document, scratch: &Scratch, name: &str) -> LabelLayerId {
    document.add_label_layer("", Some(labels(document, scratch, name))).unwrap()
}

fn activate(document: &mut Document, name: &str) {
    document.activate_label_layer(id(document, name)).unwrap();
}

fn save(document: &mut Document, scratch: &Scratch, layer: &str, file: &str) {
    let files = SaveFiles::from([(DocumentLayer::Labels(id(document, layer)), scratch.path(file))]);
    let written = document.snapshot_of(&files).unwrap().write(&Progress::default());
    document.finish_save(written).unwrap();
}

fn crash_and_recover(mut crashed: Document, mut reopened: Document, scratch: &Scratch) -> Document {
    assert!(crashed.flush_journal());
    drop(crashed);
    let abandoned = reopened.start_journal(&scratch.path("journals")).unwrap().unwrap();
    let recovery = Recovery::read(abandoned, reopened.original().unwrap(), &Progress::default());
    reopened.recover(recovery.unwrap()).unwrap();
    reopened
}

/// With textures and without, and with the editor started before the second layer and after it.
fn on_every_route(backend: Backend, test: impl Fn(Document, &Scratch)) {
    let scratch = with_files();
    let context = headless();
    let options = Options::default().with_backend(backend);
    for gl in [None::<&Gl>, Some(context.gl())] {
        for starts_early in [false, true] {
            let opened = read(&scratch, Some("seg.nii"));
            let mut document = match gl {
                Some(gl) => Document::with_textures(gl, opened, options).unwrap(),
                None => Document::new(opened, options).unwrap(),
            };
            if starts_early {
                document.raw_editor().unwrap();
            }
            add_file(&mut document, &scratch, "truth.nii");
            activate(&mut document, "truth");
            assert_eq!(document.started_editor().is_some(), starts_early);
            test(document, &scratch);
        }
    }
}

fn undo_and_redo_go_to_each_steps_own_layer(backend: Backend) {
    on_every_route(backend, |mut document, _| {
        paint(&mut document, (2, 10..30));
        activate(&mut document, "seg");
        paint(&mut document, (3, 15..40));
        name_label(&mut document, 1, "Liver");
        activate(&mut document, "truth");
        assert_eq!(document.label_names().given_name(1), None);

        let states = [
            (2, ["[seg*]", "truth*"], 2, 2),
            (1, ["[seg]", "truth*"], 1, 2),
            (0, ["seg", "[truth]"], 1, 1),
            (3, ["[seg*]", "truth*"], 2, 2),
        ];
        for (steps, titles, in_seg, in_truth) in states {
            document.go_to_step(steps).unwrap();
            assert_eq!(layers(&document), titles, "after {steps} steps");
            expect(&mut document, "seg", &[SEG, (3, 15..40)][..in_seg]);
            expect(&mut document, "truth", &[TRUTH, (2, 10..30)][..in_truth]);
        }
        assert_eq!(document.label_names().name_of(1), "Liver");
    });
}

fn each_layer_keeps_its_own_opened_labels(backend: Backend) {
    on_every_route(backend, |mut document, _| {
        // No step is kept, so nothing else holds the opened bricks.
        document.set_history_budget(HistoryBudget::NONE).unwrap();
        paint(&mut document, (2, 0..3));
        activate(&mut document, "seg");
        assert_eq!(document.labels_changed_since_open().unwrap(), 0);
        paint(&mut document, (2, 18..47));
        for (name, opened, planes) in [("truth", TRUTH, 3), ("seg", SEG, 29), ("truth", TRUTH, 3)] {
            activate(&mut document, name);
            assert!(has_bands(label_values(&document.opened_labels().unwrap()), &[opened]));
            assert_eq!(document.labels_changed_since_open().unwrap(), planes * 40 * 40);
            assert_eq!(document.label_extents().unwrap()[1].voxels, planes * 40 * 40);
        }
    });
}

fn an_activation_that_fails_changes_nothing(backend: Backend) {
    on_every_route(backend, |mut document, _| {
        paint(&mut document, (2, 10..30));
        activate(&mut document, "seg");
        document.raw_editor().unwrap().inject_fault(Fault::OutOfMemory);
        let error = document.undo().unwrap_err().to_string();
        assert!(error.contains("truth") && error.contains("memory"), "{error}");
        assert_eq!(layers(&document), ["[seg]", "truth*"]);
        expect(&mut document, "seg", &[SEG]);
        expect(&mut document, "truth", &[TRUTH, (2, 10..30)]);
        document.undo().unwrap();
        expect(&mut document, "truth", &[TRUTH]);
    });
}

fn a_removed_layer_comes_back_with_its_steps(backend: Backend) {
    on_every_route(backend, |mut document, _| {
        paint(&mut document, (2, 10..30));
        document.remove_label_layer(id(&document, "truth")).unwrap();
        assert!(layers(&document) == ["[seg]"] && !document.has_unsaved_work());
        let refusal = document.remove_label_layer(id(&document, "seg")).unwrap_err();
        assert!(refusal.to_string().contains("only label layer"), "{refusal}");
        document.undo().unwrap();
        assert_eq!(layers(&document), ["[seg]", "truth*"]);
        expect(&mut document, "truth", &[TRUTH, (2, 10..30)]);
        document.undo().unwrap();
        expect(&mut document, "truth", &[TRUTH]);
        document.go_to_step(2).unwrap();
        assert_eq!(layers(&document), ["[seg]"]);
        expect(&mut document, "seg", &[SEG]);
    });
}

fn differences_from_the_reference_follow_edits_and_activation(backend: Backend) {
    on_every_route(backend, |mut document, _| {
        assert_eq!(document.labels_differing_from_reference().unwrap(), None);
        document.set_reference_label_layer(Some(id(&document, "seg")));
        let count = |document: &mut Document| document.labels_differing_from_reference().unwrap();
        assert_eq!(count(&mut document), Some(8 * 40 * 40));
        // Its seven voxels lie in two slabs of bricks.
        let ball = Region::ball([10.0, 10.0, 16.0], 1.0);
        document.apply(&Edit::new("Paint", ball, Action::Paint(2))).unwrap();
        assert_eq!(count(&mut document), Some(8 * 40 * 40 + 7));
        activate(&mut document, "seg");
        paint(&mut document, (0, 0..4));
        assert_eq!(count(&mut document), Some(4 * 40 * 40 + 7));
    });
}

on_each_backend!(
    differences_from_the_reference_follow_edits_and_activation,
    undo_and_redo_go_to_each_steps_own_layer,
    each_layer_keeps_its_own_opened_labels,
    an_activation_that_fails_changes_nothing,
    a_removed_layer_comes_back_with_its_steps,
);

#[test]
fn a_removed_layer_whose_file_was_replaced_comes_back_unsaved() {
    let scratch = with_files();
    let mut document = open(&scratch, Some("seg.nii"));
    let truth = add_file(&mut document, &scratch, "truth.nii");
    document.remove_label_layer(truth).unwrap();
    save(&mut document, &scratch, "seg", "truth.nii");
    document.undo().unwrap();
    assert_eq!(layers(&document), ["[seg]", "truth*"]);
}

#[test]
fn names_differ_and_a_reference_that_becomes_active_changes_places() {
    let scratch = with_files();
    let mut document = open(&scratch, Some("seg.nii"));
    let first = id(&document, "seg");
    let second = add_file(&mut document, &scratch, "seg.nii");
    document.rename_label_layer(first, " ");
    assert_eq!(layers(&document), ["[seg]", "seg 2"]);
    document.set_reference_label_layer(Some(second));
    document.activate_label_layer(second).unwrap();
    assert_eq!(document.reference_label_layer(), Some(first));
    document.remove_label_layer(first).unwrap();
    assert_eq!(document.reference_label_layer(), None);
}

#[test]
fn undoing_load_labels_brings_back_the_earlier_header() {
    let scratch = with_files();
    let mut bytes = fs::read(scratch.path("seg.nii")).unwrap();
    bytes[148..153].copy_from_slice(b"first");
    scratch.write("seg.nii", &bytes);
    let mut document = open(&scratch, Some("seg.nii"));
    document.start_journal(&scratch.path("journals")).unwrap();
    document.load_labels(labels(&document, &scratch, "truth.nii")).unwrap();
    assert_eq!(layers(&document), ["[truth]"]);
    document.undo().unwrap();
    assert_eq!(document.opened_path(Layer::Labels), Some(&*scratch.path("seg.nii")));
    assert!(document.header(Layer::Labels).unwrap().has_text());
    let mut document = crash_and_recover(document, open(&scratch, None), &scratch);
    save(&mut document, &scratch, "seg", "again.nii");
    assert!(fs::read(scratch.path("again.nii")).unwrap() == bytes);
}

#[test]
fn suggested_names_fill_gaps_and_are_no_unsaved_work() {
    let scratch = with_files();
    scratch.write("seg.names.txt", "1 9 9 9 1 1 1 \"own\"\n");
    let mut document = open(&scratch, Some("seg.nii"));
    let table = LabelTable::parse("1 1 1 1 1 0 1 \"other\"\n2 2 2 2 1 1 1 \"kidney\"\n").unwrap();
    document.suggest_label_names(table);
    let names = document.label_names();
    assert!(names.name_of(1) == "own" && names.style(1).rgb == [9; 3] && names.is_hidden(1));
    assert_eq!(names.style(2), LabelStyle::new("kidney", [2; 3]));
    assert!(!document.has_unsaved_work() && document.history().steps().is_empty());
}

#[test]
fn every_layer_comes_back_after_two_crashes_however_the_scan_is_reopened() {
    let reopenings: [&[&str]; 3] = [&[], &["seg.nii"], &["seg.nii", "truth.nii"]];
    for files in reopenings {
        let scratch = with_files();
        let mut document = open(&scratch, Some("seg.nii"));
        document.start_journal(&scratch.path("journals")).unwrap();
        let truth = add_file(&mut document, &scratch, "truth.nii");
        paint(&mut document, (2, 10..30));
        document.duplicate_label_layer(id(&document, "seg")).unwrap();
        let gone = document.duplicate_label_layer(truth).unwrap();
        let vessels = document.add_label_layer("Gefäße", None).unwrap();
        document.add_label_layer("Empty", None).unwrap();
        assert!(document.flush_journal());
        document.remove_label_layer(gone).unwrap();
        paint(&mut document, (0, 0..5));
        document.activate_label_layer(vessels).unwrap();
        paint(&mut document, (7, 5..9));
        name_label(&mut document, 7, "Aorta");
        document.show_label_layer(truth, false);
        document.set_reference_label_layer(Some(truth));

        for _ in 0..2 {
            let mut reopened = open(&scratch, None);
            for file in files {
                add_file(&mut reopened, &scratch, file);
            }
            document = crash_and_recover(document, reopened, &scratch);
            assert_eq!(layers(&document), ["seg*", "truth", "seg copy*", "[Gefäße*]", "Empty"]);
            expect(&mut document, "seg", &[(1, 5..10), (2, 10..30)]);
            expect(&mut document, "truth", &[TRUTH]);
            expect(&mut document, "seg copy", &[SEG, (2, 10..30)]);
            expect(&mut document, "Gefäße", &[(7, 5..9)]);
            assert_eq!(document.label_names().name_of(7), "Aorta");
            let reference = document.label_layer(document.reference_label_layer().unwrap());
            assert!(reference.is_some_and(|layer| layer.name == "truth" && !layer.is_shown));
        }
    }
}

#[test]
fn layers_that_files_hold_leave_no_journal() {
    let scratch = with_files();
    let mut document = open(&scratch, Some("seg.nii"));
    document.start_journal(&scratch.path("journals")).unwrap();
    add_file(&mut document, &scratch, "truth.nii");
    activate(&mut document, "truth");
    paint(&mut document, (2, 10..30));
    let journals = |document: &mut Document| {
        assert!(document.flush_journal());
        fs::read_dir(scratch.path("journals")).unwrap().count()
    };
    assert_eq!(journals(&mut document), 1);
    save(&mut document, &scratch, "truth", "out.nii");
    assert_eq!(journals(&mut document), 0);
}

#[test]
fn a_layer_whose_file_is_gone_waits_in_the_journal_and_replaces_no_other() {
    let scratch = with_files();
    let mut document = open(&scratch, Some("seg.nii"));
    document.start_journal(&scratch.path("journals")).unwrap();
    paint(&mut document, (2, 10..30));
    add_file(&mut document, &scratch, "truth.nii");
    activate(&mut document, "truth");
    paint(&mut document, (3, 0..5));
    fs::rename(scratch.path("truth.nii"), scratch.path("away")).unwrap();
    let mut document = crash_and_recover(document, open(&scratch, None), &scratch);
    assert_eq!(layers(&document), ["[seg*]"]);
    assert!(document.take_warnings().join(" ").contains("labels of truth could not"));
    document.close_journal();

    fs::rename(scratch.path("away"), scratch.path("truth.nii")).unwrap();
    let mut crashed = open(&scratch, None);
    crashed.start_journal(&scratch.path("elsewhere")).unwrap();
    let mut document = crash_and_recover(crashed, open(&scratch, Some("seg.nii")), &scratch);
    assert_eq!(layers(&document), ["seg", "[truth*]"]);
    expect(&mut document, "truth", &[TRUTH, (3, 0..5)]);
}

#[test]
fn a_case_is_recovered_from_its_input_or_from_its_saved_output() {
    for reopened_from in ["seg.nii", "out.nii"] {
        let scratch = with_files();
        let mut document = open(&scratch, Some("seg.nii"));
        document.start_journal(&scratch.path("journals")).unwrap();
        paint(&mut document, (2, 10..30));
        save(&mut document, &scratch, "seg", "out.nii");
        // This leaves the voxels of the input, which are not those of the output.
        document.undo().unwrap();
        let mut reopened = open(&scratch, Some(reopened_from));
        let layer = reopened.layer_of(Layer::Labels);
        reopened.set_destination(layer, Some(scratch.path("out.nii")));
        let mut document = crash_and_recover(document, reopened, &scratch);
        assert_eq!(layers(&document), ["[seg*]"], "{reopened_from}");
        expect(&mut document, "seg", &[SEG]);
        assert_eq!(document.destination(layer), Some(&*scratch.path("out.nii")));
    }
}

/// It runs itself again under a cap on its memory, and adds layers until one does not fit.
#[cfg(target_os = "linux")]
#[test]
fn a_layer_that_does_not_fit_in_memory_changes_nothing() {
    use voxcarve_volume::{Encoding, Grid, Volume};

    use crate::support::CommandExt;

    if std::env::var_os("VOXCARVE_TEST_ALONE").is_none() {
        let name = "label_layers::document::a_layer_that_does_not_fit_in_memory_changes_nothing";
        let mut capped = std::process::Command::new("sh");
        capped.args(["-c", "ulimit -v 2000000 && exec \"$0\" \"$@\""]);
        capped.arg(std::env::current_exe().unwrap()).arg(name).env("VOXCARVE_TEST_ALONE", "1");
        capped.env("MALLOC_ARENA_MAX", "1").env("RAYON_NUM_THREADS", "2");
        assert!(capped.succeeds().contains("1 passed"));
        return;
    }
    let grid = Grid::with_spacing([256; 3], [1.0; 3]).unwrap();
    let scan = vec![Volume::from_fn(grid, Encoding::U8, |_| 0.0)];
    let mut document = Document::from_frames(scan, None, None, Options::default()).unwrap();
    let added = (0..100).take_while(|_| document.add_label_layer("", None).is_ok()).count();
    let errors = [
        document.add_label_layer("", None).unwrap_err(),
        document.duplicate_label_layer(id(&document, "Labels")).unwrap_err(),
    ];
    for error in errors.map(|error| error.to_string()) {
        assert!(error.starts_with("no label layer was added") && error.contains("MiB"), "{error}");
    }
    assert!(added > 1 && layers(&document).len() == added && !document.has_unsaved_work());
}
