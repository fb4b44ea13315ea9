//! An edit of all frames, which is repeated on each and makes one step.

use super::steps::update;
use crate::engine::{Engine, Patch};
use crate::error::Result;
use crate::history::History;
use crate::{Edit, Frames, Layer};

pub(super) fn spans_frames(engine: &Engine, edit: &Edit) -> bool {
    edit.frames == Some(Frames::All) && engine.frames.count() > 1
}

/// Edits every frame or, if one fails, none.
///
/// For an edit of the scan, the draft must hold the shown frame's part already. One label layer
/// serves all frames, so an edit of labels starts again from the first frame, and each frame finds
/// the labels as the one before left them.
pub(super) fn edit_every_frame(
    engine: &mut Engine,
    history: &mut History,
    edit: &Edit,
) -> Result<Vec<Patch>> {
    let shown = engine.frames.shown();
    let edited_before = engine.frames.edited.clone();
    let written = engine.written.scan.clone();
    let mut patches = Vec::new();
    if let Err(error) = edit_in_turn(engine, history, edit, &mut patches) {
        engine.roll_back()?;
        for patch in patches.into_iter().rev() {
            engine.revert(patch)?;
        }
        engine.frames.edited = edited_before;
        engine.show_frame(shown)?;
        return Err(error);
    }
    // The other frames only passed through the layer, so the texture has missed nothing.
    engine.written.scan = written;
    Ok(patches)
}

/// Adds a patch for each frame, and then shows the same frame as at first.
fn edit_in_turn(
    engine: &mut Engine,
    history: &mut History,
    edit: &Edit,
    patches: &mut Vec<Patch>,
) -> Result<()> {
    let shown = engine.frames.shown();
    let mut frames = Vec::from_iter(0..engine.frames.count());
    if edit.action.layer() == Layer::Scan {
        patches.push(engine.commit_draft());
        frames.remove(shown);
    }
    for frame in frames {
        history.make_room_for(engine, patches);
        engine.show_frame(frame)?;
        match update(engine, history, edit) {
            Err(error) if error.is_out_of_memory() && patches.iter().any(is_in_pool) => {
                log::warn!("{error}; the frames edited so far move to the host, for another try");
                engine.pack(patches).map_err(|_| error)?;
                engine.release_memory(0);
                update(engine, history, edit)?;
            }
            updated => updated?,
        }
        patches.push(engine.commit_draft());
    }
    engine.show_frame(shown)
}

fn is_in_pool(patch: &Patch) -> bool {
    patch.device_bytes > 0
}
