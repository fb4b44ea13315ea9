//! What belongs to the run and not to one scan. None of it knows what a scan is.

mod dialogs;
mod jobs;
mod notices;
mod remedy;

use std::sync::Arc;

use voxcarve_edit::Backend;
use voxcarve_raycast::Compiler;

pub use self::dialogs::{Dialogs, Question, Reply};
pub use self::jobs::{Job, JobStatus, Jobs};
pub use self::notices::Notices;
pub use self::remedy::{Blocked, Remedy};
use crate::settings::{Places, Settings};

pub struct Services {
    pub settings: Settings,
    pub places: Places,
    pub backend: Backend,
    pub notices: Notices,
    pub jobs: Jobs,
    pub dialogs: Dialogs,
    pub compiler: Option<Arc<Compiler>>,
}

impl Services {
    /// Settings that cannot be read are left as they are, and the user is told.
    pub fn new(mut places: Places, backend: Backend) -> Self {
        let mut notices = Notices::default();
        let mut settings = Settings::default();
        match places.settings_file.as_deref().map(Settings::load) {
            Some(Ok(loaded)) => settings = loaded,
            Some(Err(error)) => {
                let advice = "Until it is mended or removed, settings are not kept.";
                notices.warn(format!("{error:#}. {advice}"));
                places.settings_file = None;
            }
            None => {}
        }
        let jobs = Jobs::default();
        Self {
            settings,
            places,
            backend,
            notices,
            jobs,
            dialogs: Dialogs::default(),
            compiler: None,
        }
    }

    pub fn save_settings(&mut self) {
        if let Some(path) = &self.places.settings_file {
            self.notices.report(self.settings.save(path));
        }
    }
}
