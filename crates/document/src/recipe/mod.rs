//! The one set of rules for recipes, and the one order to run them in.

mod numbered;
mod rules;
mod run;

pub use self::numbered::NumberedRecipe;
pub(crate) use self::numbered::{recipe_json, with_numbers};
pub use self::rules::{LabelLayer, RecipeTarget, Refusal, check_labels, check_volumes, writes};
pub use self::run::{EditReport, RecipeRun};
