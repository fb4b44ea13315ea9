//! The one set of rules for recipes, and the one order to run them in.

mod numbered;
mod rules;
mod run;

use std::path::Path;

use voxcarve_edit::Recipe;

pub use self::numbered::NumberedRecipe;
pub(crate) use self::numbered::{recipe_json, with_numbers};
pub use self::rules::{LabelLayer, RecipeTarget, Refusal, check_labels, check_volumes, writes};
pub use self::run::{EditReport, RecipeRun};
use crate::error::{Error, Result};

/// Reads a recipe file, and checks each edit by itself.
pub fn read_recipe(path: &Path) -> Result<Recipe> {
    let text = voxcarve_io::read_text(path)?;
    Recipe::from_json(&text).map_err(|cause| Error::RecipeFile { path: path.to_owned(), cause })
}
