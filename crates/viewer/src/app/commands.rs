//! The commands that need no tool, gesture or panel: just the open scan and the services.

use anyhow::{Context, Result};
use voxcarve_canvas::ViewId;
use voxcarve_volume::WorldAxis;

use crate::bindings::Command;
use crate::review::{Destination, Mark};
use crate::scan::OpenScan;
use crate::services::{Remedy, Services};
use crate::tasks::review::{GoToCase, NO_REVIEW};
use crate::tasks::{OpenScanFile, Task};
use crate::tools::ToolInfo;

/// The view and the tool that a command applies to.
pub(super) struct Focus {
    pub view: ViewId,
    pub tool: ToolInfo,
}

/// Returns the task that the command starts, if it starts one.
pub(super) fn run(
    command: Command,
    focus: Focus,
    scan: &mut OpenScan,
    services: &mut Services,
) -> Result<Option<Box<dyn Task>>> {
    let frame = scan.canvas.document.frame();
    let brush_layer = focus.tool.target.brush_layer(&scan.subject);
    let axis = match focus.view {
        ViewId::Slice(axis) => axis,
        ViewId::Volume => WorldAxis::Axial,
    };
    match command {
        Command::Open => return Ok(Some(Box::new(OpenScanFile::choose(&mut services.dialogs)))),
        Command::NextCase => return Ok(Some(Box::new(GoToCase::new(Destination::Next)))),
        Command::PreviousCase => return Ok(Some(Box::new(GoToCase::new(Destination::Previous)))),
        Command::MarkGood => mark_case(scan, Mark::Good)?,
        Command::MarkUnsure => mark_case(scan, Mark::Unsure)?,
        Command::MarkBad => mark_case(scan, Mark::Bad)?,
        Command::Redo => {
            scan.cancel_preview()?;
            scan.canvas.document.redo()?;
        }
        Command::SmallerBrush => scan.brush.resize(brush_layer, -1.0),
        Command::LargerBrush => scan.brush.resize(brush_layer, 1.0),
        Command::NextSlice => scan.canvas.slices.step(axis, 1),
        Command::PreviousSlice => scan.canvas.slices.step(axis, -1),
        Command::NextFrame => scan.show_frame(frame + 1)?,
        Command::PreviousFrame if frame == 0 => {}
        Command::PreviousFrame => scan.show_frame(frame - 1)?,
        Command::Maximise => scan.layout.maximised = scan.layout.maximised.xor(Some(focus.view)),
        Command::ResetViews => {
            let canvas = &mut scan.canvas;
            canvas.slices.straighten();
            canvas.view.camera.look_from(canvas.profile.first_view());
            ViewId::ALL.into_iter().for_each(|view| canvas.fit(view));
        }
        Command::Crosshair => services.settings.crosshair = !services.settings.crosshair,
        Command::Differences => scan.canvas.toggle_differences()?,
        Command::HideLabels => scan.canvas.toggle_labels(),
        Command::NextLabel => scan.subject.choose_next_label(&mut scan.canvas.document),
        Command::PreviousLabel => scan.subject.choose_previous_label(&mut scan.canvas.document),
        Command::LockScan => toggle_scan_lock(scan, services),
        // The session runs these.
        Command::Save
        | Command::SaveAs
        | Command::SaveProject
        | Command::Quit
        | Command::Cancel
        | Command::Undo
        | Command::Apply
        | Command::Screenshot
        | Command::Preferences
        | Command::Help => {}
    }
    Ok(None)
}

fn mark_case(scan: &mut OpenScan, mark: Mark) -> Result<()> {
    scan.review.as_mut().context(NO_REVIEW)?.toggle_mark(mark)
}

fn toggle_scan_lock(scan: &mut OpenScan, services: &mut Services) {
    let document = &mut scan.canvas.document;
    let locks = !document.is_scan_locked();
    document.lock_scan(locks);
    services.notices.withdraw_offers_of(Remedy::UnlockScan);
    if !locks {
        services.notices.info("The scan is unlocked, so tools can change its values.");
    }
}
