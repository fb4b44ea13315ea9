//! A context on an EGL device, with no surface.

use glutin::api::egl::context::PossiblyCurrentContext;
use glutin::api::egl::device::Device;
use glutin::api::egl::display::Display;
use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::prelude::*;

use super::{context_attributes, creation_error};
use crate::GlError;

/// A context that is current on this thread.
pub(super) struct Current {
    pub context: PossiblyCurrentContext,
}

/// Offers each device's context to `accept`, the best first, until it takes one.
pub(super) fn open<T>(accept: impl Fn(Current) -> Result<T, GlError>) -> Result<T, GlError> {
    let devices = Device::query_devices().map_err(|error| {
        creation_error(format!("EGL lists no devices ({error}); is libEGL installed?"))
    })?;
    let mut devices: Vec<Device> = devices.collect();
    devices.sort_by_key(|device| {
        let has = |extension| device.extensions().contains(extension);
        (!has("EGL_NV_device_cuda"), has("EGL_MESA_device_software"))
    });
    let mut failure = creation_error("EGL lists no devices");
    for device in &devices {
        match on_device(device).and_then(&accept) {
            Ok(accepted) => return Ok(accepted),
            Err(error) => {
                log::warn!("EGL device {:?} cannot be used: {error}", device.name());
                failure = error;
            }
        }
    }
    Err(failure)
}

fn on_device(device: &Device) -> Result<Current, GlError> {
    let template = ConfigTemplateBuilder::new()
        .with_api(Api::OPENGL)
        .with_surface_type(ConfigSurfaceTypes::empty())
        .build();
    let attributes = context_attributes().build(None);
    // SAFETY: no native display or window handle is passed.
    let context = unsafe {
        let display = Display::with_device(device, None).map_err(creation_error)?;
        let config = display.find_configs(template).map_err(creation_error)?.next();
        let config = config.ok_or_else(|| creation_error("no EGL configuration has OpenGL"))?;
        display.create_context(&config, &attributes).map_err(creation_error)?
    };
    Ok(Current { context: context.make_current_surfaceless().map_err(creation_error)? })
}
