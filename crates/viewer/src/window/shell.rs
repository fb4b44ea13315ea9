//! One window and its GL context: winit's input goes to egui, and egui's output to the screen.

use std::io::Write;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use anyhow::Result;
use egui::{TextureId, ViewportCommand, ViewportId};
use egui_glow::egui_winit;
use voxcarve_edit::EditPath;
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::compiler;
use super::context::GlWindow;
use super::latency::Latency;
use crate::app::{App, Launch, Program};
use crate::ui::fonts;

pub enum Next {
    DrawAfter(Duration),
    Close,
    ContextLost,
}

/// Fields drop in order: whatever holds GL objects comes before the context.
pub struct Shell {
    pub program: Program,
    /// The edit path that was last printed.
    edit_path: Option<EditPath>,
    pub next_notch_is_echo: bool,
    size: PhysicalSize<u32>,
    started: Instant,
    latency: Latency,
    painter: Painter,
    input: egui_winit::State,
    ctx: egui::Context,
    surface: GlWindow,
}

impl Shell {
    pub fn new(event_loop: &ActiveEventLoop, mut launch: Launch) -> Result<Self> {
        let mut size = LogicalSize::<f32>::from(launch.services.settings.window_size);
        if let Some(monitor) = event_loop.available_monitors().next() {
            let screen = monitor.size().to_logical::<f32>(monitor.scale_factor());
            size = LogicalSize::new(size.width.min(screen.width), size.height.min(screen.height));
        }
        let attributes = Window::default_attributes()
            .with_title("Voxcarve")
            .with_inner_size(size)
            .with_min_inner_size(LogicalSize::new(720.0, 480.0));
        let surface = GlWindow::new(event_loop, attributes)?;
        launch.services.compiler = compiler::start(&surface, &launch.services.settings);
        let painter = Painter(egui_glow::Painter::new(surface.gl.clone(), "", None, false)?);
        let ctx = egui::Context::default();
        let input = egui_winit::State::new(
            ctx.clone(),
            ViewportId::ROOT,
            event_loop,
            Some(surface.window.scale_factor() as f32),
            None,
            Some(painter.0.max_texture_side()),
        );
        let program = Program::new(&surface.gl, &ctx, launch);
        surface.window.request_redraw();
        Ok(Self {
            program,
            edit_path: None,
            next_notch_is_echo: false,
            size: surface.window.inner_size(),
            started: Instant::now(),
            latency: Latency::default(),
            painter,
            input,
            ctx,
            surface,
        })
    }

    pub fn request_redraw(&self) {
        self.surface.window.request_redraw();
    }

    pub fn take_input(&mut self, event: &WindowEvent) {
        self.latency.note(event);
        match event {
            WindowEvent::Resized(size) => {
                self.size = *size;
                self.surface.fit_surface();
            }
            WindowEvent::MouseWheel { .. } if std::mem::take(&mut self.next_notch_is_echo) => {
                return;
            }
            WindowEvent::CloseRequested => self.program.request_close(),
            _ => {}
        }
        if self.input.on_window_event(&self.surface.window, event).repaint {
            self.surface.window.request_redraw();
        }
    }

    fn announce_edit_path(&mut self) {
        let editor = self.program.app().and_then(|app| app.scan().canvas.document.started_editor());
        if let Some(editor) = editor.filter(|editor| self.edit_path != Some(editor.path())) {
            self.edit_path = Some(editor.path());
            let path = editor.path();
            let reason = editor.path_reason();
            let _ = writeln!(std::io::stderr(), "note: edit path: {path} ({reason})");
        }
    }

    fn announce_missing_font(&mut self) {
        if let Some(app) = self.program.app()
            && let Some(advice) = fonts::take_advice(&self.ctx)
        {
            let _ = writeln!(std::io::stderr(), "note: {advice}");
            app.services.notices.warn(advice);
            self.request_redraw();
        }
    }

    /// As egui's `take_egui_input`, which asks the window for its size. On X11 that waits for the
    /// server, which may still be busy with the last frame.
    fn take_input_of_frame(&mut self) -> egui::RawInput {
        let window = &self.surface.window;
        let pixels = egui::vec2(self.size.width as f32, self.size.height as f32);
        let points = pixels / egui_winit::pixels_per_point(&self.ctx, window);
        let input = self.input.egui_input_mut();
        input.time = Some(self.started.elapsed().as_secs_f64());
        // A minimised window has no size on Windows.
        input.screen_rect =
            (points.min_elem() > 0.0).then(|| egui::Rect::from_min_size(egui::Pos2::ZERO, points));
        let viewport = input.viewports.entry(ViewportId::ROOT).or_default();
        viewport.native_pixels_per_point = Some(window.scale_factor() as f32);
        input.take()
    }

    pub fn draw(&mut self) -> Result<Next> {
        if self.surface.is_lost() {
            return Ok(Next::ContextLost);
        }
        self.announce_edit_path();
        let mut outcome = Ok(());
        let input = self.take_input_of_frame();
        let mut output = self.ctx.run_ui(input, |ui| {
            if outcome.is_ok() {
                outcome = self.program.ui(ui);
            }
        });
        // egui's painter panics if GL gives it no texture.
        if self.surface.is_lost() {
            output.textures_delta.clear();
            return Ok(Next::ContextLost);
        }
        self.input.handle_platform_output(&self.surface.window, output.platform_output);
        let primitives = self.ctx.tessellate(output.shapes, output.pixels_per_point);
        self.painter.adopt_view_textures(&primitives);
        let size: [u32; 2] = self.size.into();
        self.painter.0.clear(size, crate::ui::theme::GUTTER.to_normalized_gamma_f32());
        let scale = output.pixels_per_point;
        let textures = &mut output.textures_delta;
        self.painter.0.paint_and_update_textures(size, scale, &primitives, textures);
        outcome?;
        self.announce_missing_font();
        self.program.app().into_iter().for_each(App::wait_for_frame);
        self.latency.end_frame(&self.surface.gl);
        let window = &self.surface.window;
        if let Err(error) = self.surface.present() {
            self.program.display_failed(error.into());
        }
        let Some(viewport) = output.viewport_output.remove(&ViewportId::ROOT) else {
            return Ok(Next::DrawAfter(Duration::MAX));
        };
        for command in viewport.commands {
            match command {
                ViewportCommand::Title(title) => window.set_title(&title),
                ViewportCommand::Close => return Ok(Next::Close),
                _ => {}
            }
        }
        Ok(Next::DrawAfter(viewport.repaint_delay))
    }
}

impl Drop for Shell {
    /// Hides the window first, as dropping the program may wait for a shader to compile.
    fn drop(&mut self) {
        self.surface.window.set_visible(false);
    }
}

struct Painter(egui_glow::Painter);

impl Painter {
    /// A view shows its picture as `TextureId::User(name)`, with the texture's GL name.
    fn adopt_view_textures(&mut self, primitives: &[egui::ClippedPrimitive]) {
        for clipped in primitives {
            if let egui::epaint::Primitive::Mesh(mesh) = &clipped.primitive
                && let TextureId::User(name) = mesh.texture_id
                && let Some(name) = NonZeroU32::new(name as u32)
                && self.0.texture(mesh.texture_id).is_none()
            {
                self.0.replace_native_texture(mesh.texture_id, glow::NativeTexture(name));
            }
        }
    }
}

impl Drop for Painter {
    fn drop(&mut self) {
        self.0.destroy();
    }
}
