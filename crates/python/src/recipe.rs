//! Reads the JSON that the Python half makes of a dict. The caller never saw that text, so an error
//! names the edit and not a line.

use pyo3::prelude::*;
use serde_json::{Value, json};
use voxcarve_document::NumberedRecipe;
use voxcarve_edit::{Edit, Recipe};

use crate::error::{RecipeError, value_error};

type Parser<T> = fn(&str) -> Result<T, voxcarve_edit::RecipeError>;

pub fn parse_edit(json: &str) -> PyResult<Edit> {
    let value = serde_json::from_str(json).map_err(|cause| recipe_error(&cause))?;
    let edit: Edit = serde_json::from_value(value).map_err(|cause| recipe_error(&cause))?;
    edit.validate().map_err(|cause| RecipeError::new_err(cause.to_string()))?;
    Ok(edit)
}

pub fn parse_recipe(json: &str) -> PyResult<Recipe> {
    parse(json, Recipe::from_json)
}

/// The same for a document, whose labels may have numbers over 65535.
pub fn parse_numbered_recipe(json: &str) -> PyResult<NumberedRecipe> {
    parse(json, NumberedRecipe::from_json)
}

/// The text of a recipe that comes with Voxcarve.
#[pyfunction]
pub fn shipped_recipe(name: &str) -> PyResult<&'static str> {
    let found = voxcarve_data::RECIPES.iter().find(|recipe| recipe.name == name);
    Ok(found.ok_or_else(|| value_error(format!("there is no recipe {name:?}")))?.json)
}

fn parse<T>(json: &str, parser: Parser<T>) -> PyResult<T> {
    parser(json).map_err(|cause| match faulty_edit(json, parser) {
        Some(fault) => RecipeError::new_err(fault),
        None => recipe_error(&cause),
    })
}

fn faulty_edit<T>(json: &str, parser: Parser<T>) -> Option<String> {
    let recipe: Value = serde_json::from_str(json).ok()?;
    // The edits of another version are not ours to judge.
    let edits = recipe["edits"].as_array().filter(|_| recipe["version"] == 1)?;
    let fault = |(number, edit): (u32, &Value)| {
        let cause = parser(&json!({"version": 1, "edits": [edit]}).to_string()).err()?;
        let mut cause = cause.to_string();
        // The text parser calls it invalid JSON when a list or a number stands in a region's place.
        // Parsing the `Value` gives a more useful message.
        if cause.starts_with("not valid JSON") {
            cause = serde_json::from_value::<Edit>(edit.clone()).err()?.to_string();
        }
        Some(format!("edit {number}: {}", for_python(&cause)))
    };
    (1..).zip(edits).find_map(fault)
}

fn recipe_error(cause: &dyn std::error::Error) -> PyErr {
    RecipeError::new_err(for_python(&cause.to_string()))
}

/// A parser's message, without the line that it is about, or Rust's name for a label's type.
fn for_python(message: &str) -> String {
    let before = |text, place| str::rsplit_once(text, place).map_or(text, |(cause, _)| cause);
    let cause = before(before(message, " at line "), ", in the edit").trim_end_matches(',');
    cause.replace("expected u16", "expected a label's number")
}
