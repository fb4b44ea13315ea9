//! What a document adds to the label actions: its list of labels, its rules and its figures.

use serde_json::{Value, json};
use voxcarve_document::{Document, OpenRequest};
use voxcarve_edit::{Action, Backend, Edit, Options, Recipe, Region};
use voxcarve_volume::{Encoding, Progress, Volume};

use super::rig::cubes;
use crate::files::Nii;
use crate::support::Scratch;

/// One row of voxels, each with its x for a value.
fn row_of(labels: Option<[u16; 9]>, options: Options) -> Document {
    let grid = cubes([9, 1, 1]);
    let scan = Volume::from_fn(grid, Encoding::U8, |[x, ..]| x as f64);
    let labels = labels.map(|labels| Volume::from_labels(grid, labels.into()).unwrap());
    Document::from_frames(vec![scan], labels, None, options).unwrap()
}

fn recipe_of(action: Value) -> Recipe {
    let recipe = json!({"version": 1, "edits": [{"where": "all", "do": action}]});
    Recipe::from_json(&recipe.to_string()).unwrap()
}

fn listed(document: &Document) -> Vec<u16> {
    document.label_names().listed().map(|(label, _)| label).collect()
}

fn new_islands_are_listed_until_they_are_undone(backend: Backend) {
    let split = &recipe_of(json!({"split_islands": {"label": 3}})).edits[0];
    let options = Options::default().with_backend(backend);
    let [mut document, _] = [options, options.without_history()].map(|options| {
        let mut document = row_of(None, options);
        let islands = [0.0, 3.0, 7.0].map(|x| Region::between(x, x + 1.0));
        document.apply(&Edit::new("Paint", Region::Or(islands.into()), Action::Paint(3))).unwrap();
        assert_eq!(document.apply(split).unwrap(), 4);
        assert_eq!(listed(&document), [3, 4, 5]);
        document
    });
    document.undo().unwrap();
    assert_eq!(listed(&document), [3]);
    document.redo().unwrap();
    assert_eq!(listed(&document), [3, 4, 5]);
    assert!(!document.label_names().is_unsaved());
}

fn seeds_make_the_layer_and_list_their_label(backend: Backend) {
    let mut document = row_of(None, Options::default().with_backend(backend));
    let seeds = [(6, 0), (0, 8)]
        .map(|(label, x)| json!({"label": label, "where": {"range": {"min": x, "max": x}}}));
    let recipe = recipe_of(json!({"grow_seeds": {"labels": [6], "seeds": seeds}}));
    let run = document.plan_recipe(&recipe, None).unwrap();
    document.run_recipe(run, &Progress::default()).unwrap();
    assert_eq!(listed(&document), [6]);
    let grown = document.label_extents().unwrap()[0];
    assert!(grown.label == 6 && (2..8).contains(&grown.voxels), "{grown:?}");
    assert_eq!(document.labels_changed_since_open().unwrap(), grown.voxels);
}

#[test]
fn reshaping_labels_needs_some() {
    let document = row_of(None, Options::default());
    for action in
        [json!({"smooth_labels": {"sigma_mm": 1}}), json!({"split_islands": {"label": 1}})]
    {
        let refusal = document.plan_recipe(&recipe_of(action), None).err().unwrap();
        assert!(refusal.to_string().contains("there are no labels"), "{refusal}");
    }
}

fn figures_are_the_same_before_and_after_the_editor_starts(backend: Backend) {
    let labels = [2, 2, 2, 0, 0, 0, 0, 9, 9];
    let mut document = row_of(Some(labels), Options::default().with_backend(backend));
    let on_host = (document.label_stats().unwrap(), document.label_extents().unwrap());
    let sizes_and_means = Vec::from_iter(on_host.0.iter().map(|row| (row.voxels, row.mean)));
    assert_eq!(sizes_and_means, [(3, Some(1.0)), (2, Some(7.5))]);
    let opened = document.opened_labels().unwrap();

    // An edit of the scan starts the editor, and leaves the labels on the host.
    document.apply(&Edit::new("Carve", Region::between(4.0, 5.0), Action::Set(0.0))).unwrap();
    assert_eq!(document.labels_changed_since_open().unwrap(), 0);
    assert_eq!(document.label_extents().unwrap(), on_host.1);
    assert_eq!((document.label_stats().unwrap(), document.label_extents().unwrap()), on_host);

    document.apply(&Edit::new("Merge", Region::Labels(vec![9, 4]), Action::Paint(2))).unwrap();
    assert_eq!(document.label_stats().unwrap()[0].mean, Some(3.6));
    assert_eq!(document.labels_changed_since_open().unwrap(), 2);
    assert_eq!(document.opened_labels().unwrap(), opened);
}

fn float64_is_measured_by_its_exact_values(backend: Backend) {
    const FLOAT64: i16 = 64;
    let scratch = Scratch::new();
    scratch.write("in.nii", Nii::new(&[3], FLOAT64, &[16_777_216.0, 16_777_217.0, 0.1_f64]));
    let opened = OpenRequest::scan(scratch.path("in.nii")).read(&Progress::default()).unwrap();
    let mut document = Document::new(opened, Options::default().with_backend(backend)).unwrap();
    document.apply(&Edit::new("Paint", Region::at_least(1.0), Action::Paint(1))).unwrap();
    let row = document.label_stats().unwrap()[0];
    assert_eq!([row.mean, row.std, row.max], [16_777_216.5, 0.5, 16_777_217.0].map(Some));

    document.update(&Edit::new("Set", Region::Label(1), Action::Set(0.7))).unwrap();
    assert_eq!(document.label_stats().unwrap()[0].mean, Some(0.7));
}

on_each_backend!(
    new_islands_are_listed_until_they_are_undone,
    seeds_make_the_layer_and_list_their_label,
    figures_are_the_same_before_and_after_the_editor_starts,
    float64_is_measured_by_its_exact_values,
);
