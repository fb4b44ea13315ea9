//! Edits an array, with no GL: `cargo run -p voxcarve-edit --example plain_array`

use voxcarve_edit::volume::{Encoding, Grid, Volume};
use voxcarve_edit::{Action, Edit, Editor, Layer, Options, Region};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let grid = Grid::with_spacing([100, 4, 4], [1.0; 3])?;
    let ramp = Volume::from_fn(grid, Encoding::I16, |[x, _, _]| 10.0 * x as f64);
    let mut editor = Editor::from_volume(ramp, Options::default())?;

    let changes =
        editor.apply(&Edit::new("Keep bone", !Region::at_least(200.0), Action::Set(-1024.0)))?;
    println!("{} voxels changed; path: {}", changes.changed, editor.path());
    assert_eq!(editor.value_at(Layer::Scan, [19, 0, 0])?, -1024.0);
    editor.undo()?;
    assert_eq!(editor.value_at(Layer::Scan, [19, 0, 0])?, 190.0);
    Ok(())
}
