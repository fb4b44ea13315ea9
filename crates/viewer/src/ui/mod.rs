//! Pieces of interface that panels, tools and views share.

pub mod file_dialog;
mod file_request;
pub mod fonts;
pub mod icons;
pub mod plot;
pub mod series_chooser;
pub mod spacing_form;
pub mod theme;
pub mod widgets;
