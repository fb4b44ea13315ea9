//! A recipe that is accepted survives being written, and runs or gives an error.
#![no_main]

use voxcarve_edit::{Backend, Editor, Options, Recipe};
use voxcarve_volume::{Encoding, Grid, Volume};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(recipe) = Recipe::from_json(text) else { return };
    assert_eq!(Recipe::from_json(&recipe.to_json()).unwrap(), recipe);

    let grid = Grid::with_spacing([17, 4, 3], [1.0, 0.5, 3.0]).unwrap();
    let scan = Volume::from_fn(grid, Encoding::I16Flipped, |[x, y, z]| (x * y * 40 + z) as f64);
    let mut editor =
        Editor::from_volume(scan, Options::default().with_backend(Backend::Cpu)).unwrap();
    editor.set_labels((0..grid.voxel_count()).map(|at| (at % 7 / 3) as u16).collect()).unwrap();
    for edit in &recipe.edits {
        let _ = editor.apply(edit);
    }
});
