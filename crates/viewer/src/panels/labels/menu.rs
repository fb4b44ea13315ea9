//! A label's own menu.

use egui::{Button, Label, Ui};

use crate::label_picker;
use crate::request::{LabelDialog, Request};
use crate::scan::OpenScan;
use crate::services::Services;
use crate::tasks::{ChangeLabel, FindLabel, LabelChange, check_unlocked};

/// What an item that changes voxels does when it is clicked.
enum Item {
    Asks(LabelDialog),
    Changes(LabelChange),
}

const ITEMS: [(&str, &str, Item); 8] = [
    ("Merge into…", "Give its voxels to another label", Item::Asks(LabelDialog::Merge)),
    (
        "Subtract…",
        "Erase it near or inside another label, or within a range of values",
        Item::Asks(LabelDialog::Subtract),
    ),
    (
        "Intersect…",
        "Keep it only near or inside another label, or within a range of values",
        Item::Asks(LabelDialog::Intersect),
    ),
    ("Renumber…", "Its name and colour go with it", Item::Asks(LabelDialog::Renumber)),
    (
        "Split into islands",
        "The largest piece keeps this label, and each of the others gets a new one",
        Item::Changes(LabelChange::SplitIslands),
    ),
    ("Smooth…", "Round its shape; other labels stay", Item::Asks(LabelDialog::Smooth)),
    ("Erase all", "Erase its voxels, and keep it in the list", Item::Changes(LabelChange::Erase)),
    ("Delete", "Erase its voxels, and drop it from the list", Item::Changes(LabelChange::Delete)),
];

pub fn show(
    ui: &mut Ui,
    label: u16,
    scan: &mut OpenScan,
    services: &mut Services,
) -> Option<Request> {
    ui.set_width(190.0);
    let entry = label_picker::entry(ui, scan.canvas.document.label_names(), label);
    ui.add(Label::new(entry).truncate());
    ui.separator();
    let mut request = None;
    let has_labels = scan.canvas.document.has_labels();
    let item = |ui: &mut Ui, name, tip| {
        ui.add_enabled(has_labels, Button::new(name)).on_hover_text(tip).clicked()
    };
    if item(ui, "Go to it", "Move the crosshair into it, as a double click does") {
        request = go_to(label, scan, services);
    }
    let document = &mut scan.canvas.document;
    if item(ui, "Show only this", "Hide every other label") {
        document.show_labels(|other| other == label);
    }
    let is_locked = document.label_names().is_locked(label);
    if item(ui, if is_locked { "Unlock it" } else { "Lock it" }, "No edit changes a locked label") {
        document.lock_label(label, !is_locked);
    }
    ui.separator();
    for (name, tip, kind) in ITEMS {
        if item(ui, name, tip)
            && services.notices.report(check_unlocked(label, document.label_names())).is_some()
        {
            request = Some(match kind {
                Item::Asks(dialog) => Request::LabelDialog(label, dialog),
                Item::Changes(change) => Request::start(ChangeLabel::new(label, change)),
            });
        }
    }
    ui.separator();
    if item(ui, "Smooth all together…", "Smooth every label, and leave no gaps between them") {
        request = Some(Request::LabelDialog(label, LabelDialog::SmoothAll));
    }
    request
}

pub fn go_to(label: u16, scan: &mut OpenScan, services: &mut Services) -> Option<Request> {
    let search = FindLabel::start(label, scan, &mut services.jobs);
    services.notices.report(search).map(Request::start)
}
