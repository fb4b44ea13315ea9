//! A GL name means something only in the context that made it. In another, the same number is
//! another object, so each wrapper here checks the context before it uses or deletes its name.

use crate::{ContextId, GlError};

/// The context that an object lives in. `None` under a window system that cannot be asked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HomeContext(Option<ContextId>);

impl HomeContext {
    pub fn current() -> Self {
        Self(ContextId::current())
    }

    pub fn check_current(&self) -> Result<(), GlError> {
        self.0.as_ref().map_or(Ok(()), ContextId::check_current)
    }

    /// Runs `delete` if the context is current. Otherwise the object lasts as long as its context.
    pub fn delete(&self, kind: &str, delete: impl FnOnce()) {
        match self.check_current() {
            Ok(()) => delete(),
            Err(_) => {
                log::warn!("a {kind} was dropped outside its OpenGL context, and not deleted")
            }
        }
    }
}
