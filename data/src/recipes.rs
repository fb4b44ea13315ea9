/// A recipe that ships with Voxcarve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BuiltinRecipe {
    /// Its file's name, without `.json`.
    pub name: &'static str,
    /// What a menu calls it.
    pub title: &'static str,
    /// The recipe.
    pub json: &'static str,
}

/// Recipes for CT in Hounsfield units.
pub const RECIPES: &[BuiltinRecipe] = &[
    BuiltinRecipe {
        name: "remove-table",
        title: "Remove CT table",
        json: include_str!("../recipes/remove-table.json"),
    },
    BuiltinRecipe {
        name: "extract-bone",
        title: "Extract bone",
        json: include_str!("../recipes/extract-bone.json"),
    },
];
