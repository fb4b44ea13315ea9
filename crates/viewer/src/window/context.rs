//! A window with a GL 4.3 context, through GLX, EGL or WGL.

#![expect(unsafe_code, reason = "making a GL context takes raw window handles")]

use std::ffi::c_void;
use std::num::NonZeroU32;
use std::sync::Arc;

use anyhow::{Context as _, Result};
use glow::HasContext;
use glutin::config::{Config, ConfigTemplateBuilder, GetGlConfig};
use glutin::context::{
    ContextApi, ContextAttributesBuilder, GlProfile, NotCurrentContext, PossiblyCurrentContext,
    Robustness, Version,
};
use glutin::display::{Display, DisplayApiPreference, GetGlDisplay};
use glutin::prelude::*;
use glutin::surface::{Surface, SwapInterval, WindowSurface};
use glutin_winit::GlWindow as _;
use voxcarve_gl::{Gl, GlError, GlInfo};
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::{Window, WindowAttributes};

const NO_WINDOW: &str = "the window could not be opened";

/// `glGetGraphicsResetStatus`, which glow does not offer.
type ResetStatus = unsafe extern "system" fn() -> u32;

/// Fields drop in order, and the window must outlive its surface.
pub struct GlWindow {
    pub gl: Gl,
    reset_status: Option<ResetStatus>,
    robustness: Robustness,
    context: PossiblyCurrentContext,
    surface: Surface<WindowSurface>,
    pub window: Window,
}

impl GlWindow {
    pub fn new(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<Self> {
        let (window, config) = open_window(event_loop, attributes)?;
        let display = config.display();
        let handle = window.window_handle()?.as_raw();
        let surface_attributes = window.build_surface_attributes(Default::default())?;
        // SAFETY: the handles are those of `window`, which outlives the context and the surface,
        // and functions are loaded while the context is current.
        let (gl, context, surface, robustness) = unsafe {
            let create = |robustness| {
                let attributes = context_attributes(robustness).build(Some(handle));
                display.create_context(&config, &attributes).map(|context| (context, robustness))
            };
            // Only a robust context is told of a reset, and not every driver has one.
            let created = create(Robustness::RobustLoseContextOnReset)
                .or_else(|_| create(Robustness::NotRobust));
            let (context, robustness) = created.map_err(no_context)?;
            let surface = display.create_window_surface(&config, &surface_attributes);
            let surface = surface.map_err(no_context)?;
            let context = context.make_current(&surface).map_err(no_context)?;
            let gl =
                glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));
            (Arc::new(gl), context, surface, robustness)
        };
        voxcarve_gl::log_debug_output(&gl);
        GlInfo::query(&gl)?;
        // A display with no vertical sync, such as Xvfb, refuses this and is none the worse.
        let _ = surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN));
        let reset_status = Some(display.get_proc_address(c"glGetGraphicsResetStatusARB"))
            .filter(|_| gl.supported_extensions().contains("GL_ARB_robustness"))
            // SAFETY: this is the function's documented type, and null becomes `None`.
            .and_then(|address| unsafe {
                std::mem::transmute::<*const c_void, Option<ResetStatus>>(address)
            });
        Ok(Self { gl, reset_status, robustness, context, surface, window })
    }

    /// A second context that shares this one's objects, for another thread. It must be dropped first.
    pub fn sharing_context(&self) -> Result<NotCurrentContext> {
        let handle = self.window.window_handle()?.as_raw();
        let attributes = context_attributes(self.robustness).with_sharing(&self.context);
        let display = self.context.display();
        // SAFETY: the window and its context are alive.
        Ok(unsafe {
            display.create_context(&self.context.config(), &attributes.build(Some(handle)))
        }?)
    }

    /// Whether the driver has been reset, which destroys all that the context held.
    pub fn is_lost(&self) -> bool {
        // SAFETY: it takes no arguments, and the context is current.
        self.reset_status.is_some_and(|status| unsafe { status() } != glow::NO_ERROR)
    }

    pub fn fit_surface(&self) {
        self.window.resize_surface(&self.surface, &self.context);
    }

    pub fn present(&self) -> Result<(), glutin::error::Error> {
        self.window.pre_present_notify();
        self.surface.swap_buffers(&self.context)
    }
}

fn context_attributes(robustness: Robustness) -> ContextAttributesBuilder {
    ContextAttributesBuilder::new()
        .with_context_api(ContextApi::OpenGl(Some(Version::new(4, 3))))
        .with_profile(GlProfile::Core)
        .with_robustness(robustness)
        .with_debug(voxcarve_gl::is_debug_output_wanted())
}

/// WGL offers a modern context only through a window that is already there.
#[cfg(windows)]
fn open_window(
    event_loop: &ActiveEventLoop,
    attributes: WindowAttributes,
) -> Result<(Window, Config)> {
    let window = event_loop.create_window(attributes).context(NO_WINDOW)?;
    let handle = window.window_handle()?.as_raw();
    let template = ConfigTemplateBuilder::new().compatible_with_native_window(handle);
    let config = choose_config(event_loop, DisplayApiPreference::Wgl(Some(handle)), template)?;
    Ok((window, config))
}

/// An X11 window is made with its configuration's visual, so the configuration comes first.
#[cfg(not(windows))]
fn open_window(
    event_loop: &ActiveEventLoop,
    attributes: WindowAttributes,
) -> Result<(Window, Config)> {
    let preference = cfg_select! {
        target_os = "macos" => DisplayApiPreference::Cgl,
        _ => DisplayApiPreference::GlxThenEgl(Box::new(
            winit::platform::x11::register_xlib_error_hook,
        )),
    };
    let config = choose_config(event_loop, preference, ConfigTemplateBuilder::new())?;
    let window = glutin_winit::finalize_window(event_loop, attributes, &config);
    Ok((window.context(NO_WINDOW)?, config))
}

/// Used in place of glutin-winit's builder, which can only panic if no configuration fits.
fn choose_config(
    event_loop: &ActiveEventLoop,
    preference: DisplayApiPreference,
    template: ConfigTemplateBuilder,
) -> Result<Config> {
    let template = template.with_depth_size(0).with_stencil_size(0).build();
    // SAFETY: the event loop, and so its display, outlives the window, and any window handle in the
    // preference or the template is that of a live window.
    unsafe {
        let display = Display::new(event_loop.display_handle()?.as_raw(), preference);
        let display = display.map_err(no_context)?;
        let configs = display.find_configs(template).map_err(no_context)?;
        let plainest = configs.min_by_key(|config| {
            (config.num_samples(), config.supports_transparency() == Some(true))
        });
        Ok(plainest.ok_or_else(|| no_context("the display has no OpenGL visual"))?)
    }
}

fn no_context(cause: impl ToString) -> GlError {
    GlError::ContextCreation(format!(
        "{}. Update the graphics driver, or install Mesa; `voxcarve doctor` shows what there is",
        cause.to_string()
    ))
}
