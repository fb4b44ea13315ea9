//! Reads the JSON that the Python half makes of a dict. The caller never saw that text, so an error
//! names the edit and not a line.

use pyo3::prelude::*;
use serde_json::Value;
use voxcarve_document::NumberedRecipe;
use voxcarve_edit::{Edit, Recipe};

use crate::error::RecipeError;

pub fn parse_edit(json: &str) -> PyResult<Edit> {
    let value = serde_json::from_str(json).map_err(|cause| cause.to_string());
    value.and_then(checked).map_err(RecipeError::new_err)
}

pub fn parse_recipe(json: &str) -> PyResult<Recipe> {
    Recipe::from_json(json)
        .map_err(|cause| RecipeError::new_err(faulty_edit(json).unwrap_or(cause.to_string())))
}

/// The same for a document, whose labels may have numbers over 65535.
pub fn parse_numbered_recipe(json: &str) -> PyResult<NumberedRecipe> {
    NumberedRecipe::from_json(json)
        .map_err(|cause| RecipeError::new_err(faulty_edit(json).unwrap_or(cause.to_string())))
}

fn checked(edit: Value) -> Result<Edit, String> {
    let edit: Edit = serde_json::from_value(edit).map_err(|cause| cause.to_string())?;
    edit.validate().map_err(|cause| cause.to_string())?;
    Ok(edit)
}

fn faulty_edit(json: &str) -> Option<String> {
    let recipe: Value = serde_json::from_str(json).ok()?;
    // The edits of another version are not ours to judge.
    let edits = recipe["edits"].as_array().filter(|_| recipe["version"] == 1)?;
    let fault = |(number, edit): (u32, &Value)| {
        checked(edit.clone()).err().map(|cause| format!("edit {number}: {cause}"))
    };
    (1..).zip(edits).find_map(fault)
}
