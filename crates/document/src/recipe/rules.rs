//! Which recipes a scan takes. Every front end asks here before it runs a recipe's first edit.

use voxcarve_edit::{Action, Edit, Editor, Frames, Layer, Recipe};

/// Whether there are labels for a recipe to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelLayer {
    /// There is a label layer, even if it is empty.
    Present,
    /// There is none, and the first edit that needs one makes it.
    MadeOnDemand,
    /// There is none, and only the host can add one.
    Unavailable,
}

/// What the rules need to know of a scan.
#[derive(Clone, Debug)]
pub struct RecipeTarget<'a> {
    /// How many frames it has.
    pub frame_count: usize,
    /// Whether it has labels.
    pub labels: LabelLayer,
    /// Why its voxels cannot be edited, if that is so.
    pub view_only_reason: Option<&'a str>,
    /// The names of the other volumes that it has.
    pub volumes: Vec<String>,
}

/// Why a recipe does not suit a scan. A front end adds what its user can do about that.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages describe the variants")]
pub enum Refusal {
    #[error("{0}")]
    ViewOnly(String),
    #[error("the recipe selects by label, but there are no labels")]
    NoLabelsToSelect,
    #[error("the recipe uses labels, but there is no label layer")]
    NoLabelLayer,
    #[error("{edit} needs a volume named {name:?}, but {}", others(present))]
    NoSuchVolume { edit: String, name: String, present: Vec<String> },
    #[error("there is no frame {frame}{place}: counted from 0, the last is {last}")]
    NoSuchFrame { place: String, frame: usize, last: usize },
    #[error("the scan has {count} frames, and {edit} does not say which to change")]
    FramesNotChosen { edit: String, count: usize },
}

fn others(names: &[String]) -> String {
    match names {
        [] => "there is none".to_owned(),
        [only] => format!("there is only {only:?}"),
        _ => format!("there are only {names:?}"),
    }
}

impl RecipeTarget<'_> {
    /// A host's editor, which has one frame and only the layers that the host gave it.
    pub fn of_editor(editor: &Editor) -> Self {
        let labels =
            if editor.has_labels() { LabelLayer::Present } else { LabelLayer::Unavailable };
        let volumes = editor.volume_names().map(str::to_owned);
        let volumes = volumes.chain(editor.mask_names().iter().cloned()).collect();
        Self { frame_count: 1, labels, view_only_reason: None, volumes }
    }

    /// Checks a whole recipe. `chosen` is the frames that the user chose for edits that name none.
    pub fn check(&self, recipe: &Recipe, chosen: Option<Frames>) -> Result<(), Refusal> {
        // The texels of a view-only scan are not its values, so they may not select voxels either.
        if let Some(reason) = self.view_only_reason
            && recipe.edits.iter().any(Edit::uses_values)
        {
            return Err(Refusal::ViewOnly(reason.to_owned()));
        }
        check_labels(recipe, self.labels)?;
        check_volumes(recipe, &self.volumes)?;
        self.check_frame(chosen, String::new)?;
        for (index, edit) in recipe.edits.iter().enumerate() {
            self.check_frame(edit.frames, || format!(" for {}", edit_title(index, edit)))?;
        }
        // This comes last, as it is the one refusal that a front end can settle with a question.
        let unchosen = recipe.edits.iter().position(|edit| edit.frames.or(chosen).is_none());
        match unchosen {
            Some(index) if self.frame_count > 1 => Err(Refusal::FramesNotChosen {
                edit: edit_title(index, &recipe.edits[index]),
                count: self.frame_count,
            }),
            _ => Ok(()),
        }
    }

    /// `place` says, for the message, what asked for these frames.
    fn check_frame(
        &self,
        frames: Option<Frames>,
        place: impl FnOnce() -> String,
    ) -> Result<(), Refusal> {
        match frames {
            Some(Frames::One(frame)) if frame >= self.frame_count => {
                Err(Refusal::NoSuchFrame { place: place(), frame, last: self.frame_count - 1 })
            }
            _ => Ok(()),
        }
    }
}

/// The rule about labels alone, which a batch can check before it opens any scan.
///
/// With no labels, "all but label 1" is the whole scan, so a recipe that selects by label must be
/// given labels or paint some itself.
pub fn check_labels(recipe: &Recipe, labels: LabelLayer) -> Result<(), Refusal> {
    if !recipe.edits.iter().any(Edit::uses_labels) {
        return Ok(());
    }
    match labels {
        LabelLayer::Present => Ok(()),
        LabelLayer::MadeOnDemand if recipe.edits.iter().any(makes_labels) => Ok(()),
        LabelLayer::MadeOnDemand => Err(Refusal::NoLabelsToSelect),
        LabelLayer::Unavailable => Err(Refusal::NoLabelLayer),
    }
}

/// The rule about other volumes alone, which a batch can check before it opens any scan.
pub fn check_volumes(recipe: &Recipe, present: &[String]) -> Result<(), Refusal> {
    for (index, edit) in recipe.edits.iter().enumerate() {
        let is_missing = |name: &&str| !present.iter().any(|known| known == name);
        if let Some(name) = edit.volume_names().into_iter().find(is_missing) {
            return Err(Refusal::NoSuchVolume {
                edit: edit_title(index, edit),
                name: name.to_owned(),
                present: present.to_vec(),
            });
        }
    }
    Ok(())
}

/// Whether an edit is more than a change to labels that are there already.
fn makes_labels(edit: &Edit) -> bool {
    let reshapes = matches!(edit.action, Action::SmoothLabels { .. } | Action::SplitIslands { .. });
    edit.action.layer() == Layer::Labels && !reshapes
}

/// Whether any edit of a recipe writes a layer.
pub fn writes(recipe: &Recipe, layer: Layer) -> bool {
    recipe.edits.iter().any(|edit| edit.action.layer() == layer)
}

/// What messages call an edit: its number from 1, and its name on one line.
pub(super) fn edit_title(index: usize, edit: &Edit) -> String {
    match edit.name.as_str() {
        "" => format!("edit {}", index + 1),
        name => format!("edit {} ({})", index + 1, name.replace(char::is_control, " ")),
    }
}
