//! Drawing a figure over many frames, and then writing it on another thread.
//!
//! The window stays in use. The figure keeps the camera, the slices and the looks that it was begun
//! with, and an edit makes the drawing start again.

use std::path::PathBuf;
use std::rc::Rc;
use std::task::{Poll, ready};

use anyhow::Result;
use voxcarve_canvas::figure::Figure;
use voxcarve_canvas::{Canvas, FigureRender};
use voxcarve_raycast::TileRenderer;

use super::task::{Advance, Task, TaskContext};
use super::write_file::WriteFile;
use crate::services::{JobStatus, Jobs};
use crate::ui::file_dialog::file_name;

pub struct TakeScreenshot {
    drawing: Option<Drawing>,
    writing: Option<WriteFile>,
}

struct Drawing {
    render: FigureRender,
    renderer: TileRenderer,
    path: PathBuf,
    status: Rc<JobStatus>,
    has_restarted: bool,
}

impl TakeScreenshot {
    pub fn new(
        figure: Figure,
        path: PathBuf,
        canvas: &mut Canvas,
        jobs: &mut Jobs,
    ) -> Result<Self> {
        // The drawing may take minutes, which should not be spent in vain.
        voxcarve_io::check_writable(&path)?;
        let drawing = Drawing {
            render: FigureRender::begin(figure, canvas)?,
            renderer: TileRenderer::new(canvas.gl())?,
            status: jobs.list_drawing(format!("Drawing {}", file_name(&path))),
            path,
            has_restarted: false,
        };
        Ok(Self { drawing: Some(drawing), writing: None })
    }
}

impl Task for TakeScreenshot {
    fn advance(&mut self, context: &mut TaskContext) -> Advance {
        if let Some(drawing) = &mut self.drawing {
            ready!(drawing.advance(context))?;
        }
        if let Some(drawing) = self.drawing.take() {
            self.writing = Some(drawing.write(&mut context.services.jobs));
        }
        self.writing.as_mut().map_or(Poll::Pending, |writing| writing.advance(context))
    }
}

impl Drawing {
    fn advance(&mut self, context: &mut TaskContext) -> Advance<()> {
        self.status.progress.check()?;
        // While an edit is being computed, the textures may hold only a part of it.
        if context.scan.preview.is_computing() {
            return Poll::Pending;
        }
        self.render.advance(&mut self.renderer, &mut context.scan.canvas)?;
        if self.render.take_restart() {
            self.has_restarted = true;
            // A progress bar never moves back, so a restart needs a new one.
            self.status = context.services.jobs.list_drawing(self.status.title.clone());
        }
        self.render.report_to(&self.status.progress)?;
        if self.render.is_done() { Poll::Ready(Ok(())) } else { Poll::Pending }
    }

    fn write(self, jobs: &mut Jobs) -> WriteFile {
        let rendered = self.render.end();
        let details =
            if self.has_restarted { ", with the changes made while it was drawn" } else { "" };
        WriteFile::start(self.path, jobs, move |path, progress| {
            let picture = rendered.finish();
            voxcarve_io::write_atomically(path, |out| picture.write_png(out, progress))?;
            Ok(details.to_owned())
        })
    }
}
