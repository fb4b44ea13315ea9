use std::sync::Arc;

use glutin::api::egl::context::PossiblyCurrentContext;
use glutin::api::egl::device::Device;
use glutin::api::egl::display::Display;
use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
use glutin::prelude::*;

use crate::{ContextId, Gl, GlError, GlInfo, is_debug_output_wanted, log_debug_output};

/// A GL 4.3 context that needs no display, current on the thread that made it.
///
/// Drop it after everything that lives in it.
pub struct HeadlessContext {
    gl: Gl,
    context: PossiblyCurrentContext,
    id: Option<ContextId>,
}

impl HeadlessContext {
    /// Uses the first EGL device that works: NVIDIA's, then other GPUs, then software.
    pub fn new() -> Result<Self, GlError> {
        let devices = Device::query_devices().map_err(|error| {
            GlError::ContextCreation(format!(
                "EGL lists no devices ({error}); is libEGL installed?"
            ))
        })?;
        let mut devices: Vec<Device> = devices.collect();
        devices.sort_by_key(|device| {
            let has = |extension| device.extensions().contains(extension);
            (!has("EGL_NV_device_cuda"), has("EGL_MESA_device_software"))
        });
        let mut failure = GlError::ContextCreation("EGL lists no devices".to_owned());
        for device in &devices {
            match Self::on_device(device) {
                Ok(context) => return Ok(context),
                Err(error) => {
                    log::warn!("EGL device {:?} cannot be used: {error}", device.name());
                    failure = error;
                }
            }
        }
        Err(failure)
    }

    fn on_device(device: &Device) -> Result<Self, GlError> {
        let template = ConfigTemplateBuilder::new()
            .with_api(Api::OPENGL)
            .with_surface_type(ConfigSurfaceTypes::empty())
            .build();
        let attributes = ContextAttributesBuilder::new()
            .with_context_api(ContextApi::OpenGl(Some(Version::new(4, 3))))
            .with_profile(GlProfile::Core)
            .with_debug(is_debug_output_wanted())
            .build(None);
        // SAFETY: no native display or window handle is passed, and functions are loaded while the
        // new context is current.
        let headless = unsafe {
            let display = Display::with_device(device, None).map_err(creation_error)?;
            let config = display.find_configs(template).map_err(creation_error)?.next();
            let config = config.ok_or_else(|| creation_error("no EGL configuration has OpenGL"))?;
            let context = display.create_context(&config, &attributes).map_err(creation_error)?;
            let context = context.make_current_surfaceless().map_err(creation_error)?;
            let gl =
                glow::Context::from_loader_function_cstr(|name| display.get_proc_address(name));
            Self { gl: Arc::new(gl), context, id: ContextId::current() }
        };
        GlInfo::query(&headless.gl)?;
        log_debug_output(&headless.gl);
        Ok(headless)
    }

    /// The context's functions.
    pub fn gl(&self) -> &Gl {
        &self.gl
    }
}

impl Drop for HeadlessContext {
    fn drop(&mut self) {
        if let Some(id) = self.id {
            id.mark_destroyed();
        }
        // EGL keeps a context that is still current, with all of its memory.
        let _ = self.context.make_not_current_in_place();
    }
}

fn creation_error(cause: impl ToString) -> GlError {
    GlError::ContextCreation(cause.to_string())
}
