//! The simplest task: ask for a small file, and read or write it at once.

use std::path::{Path, PathBuf};
use std::task::{Poll, ready};

use anyhow::Result;

use super::task::{Advance, Outcome, Task, TaskContext};
use crate::services::Reply;
use crate::ui::file_dialog::FileRequest;

pub struct WithFile {
    request: FileRequest,
    reply: Option<Reply<PathBuf>>,
    action: fn(&Path, &mut TaskContext) -> Result<()>,
}

impl WithFile {
    pub fn new(request: FileRequest, action: fn(&Path, &mut TaskContext) -> Result<()>) -> Self {
        Self { request, reply: None, action }
    }
}

impl Task for WithFile {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        let dialogs = &mut context.services.dialogs;
        let reply = self.reply.get_or_insert_with(|| dialogs.choose_file(self.request.clone()));
        let path = ready!(reply.poll())?;
        (self.action)(&path, context)?;
        Poll::Ready(Ok(Outcome::Done))
    }
}
