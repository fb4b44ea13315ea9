//! Describing the open scan as a project and restoring it from one, or for the next case of a review.

mod describe;
mod next_case;
mod restore;

pub use self::describe::{has_unsaved_project, project_of};
pub use self::next_case::{carry_over_work, enter_case};
pub use self::restore::{LeftOut, open_project};
