//! A context on a window that is never shown. Windows' drivers have no EGL, and WGL offers a modern
//! context only through a window.

use std::io;
use std::num::{NonZeroIsize, NonZeroU32};
use std::ptr::{null, null_mut};

use glutin::api::wgl::context::PossiblyCurrentContext;
use glutin::api::wgl::display::Display;
use glutin::api::wgl::surface::Surface;
use glutin::config::ConfigTemplateBuilder;
use glutin::prelude::*;
use glutin::surface::{SurfaceAttributesBuilder, WindowSurface};
use raw_window_handle::{RawWindowHandle, Win32WindowHandle, WindowsDisplayHandle};
use windows_sys::Win32::Foundation::HWND;
use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CS_OWNDC, CreateWindowExW, DefWindowProcW, DestroyWindow, RegisterClassW, WNDCLASSW,
    WS_CLIPCHILDREN, WS_CLIPSIBLINGS, WS_POPUP,
};

use super::{context_attributes, creation_error};
use crate::GlError;

/// A context that is current on this thread. Fields drop in order, so the window goes last.
pub(super) struct Current {
    pub context: PossiblyCurrentContext,
    _surface: Surface<WindowSurface>,
    _window: HiddenWindow,
}

/// Offers the context of a new hidden window to `accept`.
pub(super) fn open<T>(accept: impl Fn(Current) -> Result<T, GlError>) -> Result<T, GlError> {
    let window = HiddenWindow::new()?;
    let handle = window.handle;
    let template = ConfigTemplateBuilder::new().compatible_with_native_window(handle).build();
    let attributes = context_attributes().build(Some(handle));
    let edge = NonZeroU32::MIN;
    let surface = SurfaceAttributesBuilder::<WindowSurface>::new().build(handle, edge, edge);
    // SAFETY: the handle is that of `window`, which outlives the context and the surface.
    let (context, surface) = unsafe {
        let display = Display::new(WindowsDisplayHandle::new().into(), Some(handle));
        let display = display.map_err(creation_error)?;
        let configs = display.find_configs(template).map_err(creation_error)?;
        let best = configs.min_by_key(|config| !config.hardware_accelerated());
        let config = best.ok_or_else(|| creation_error("no pixel format has OpenGL"))?;
        let context = display.create_context(&config, &attributes).map_err(creation_error)?;
        (context, display.create_window_surface(&config, &surface).map_err(creation_error)?)
    };
    let context = context.make_current(&surface).map_err(creation_error)?;
    accept(Current { context, _surface: surface, _window: window })
}

struct HiddenWindow {
    window: HWND,
    handle: RawWindowHandle,
}

impl HiddenWindow {
    fn new() -> Result<Self, GlError> {
        let name = windows_sys::w!("VoxcarveHeadless");
        // SAFETY: null asks for the program's own module.
        let instance = unsafe { GetModuleHandleW(null()) };
        let class = WNDCLASSW {
            style: CS_OWNDC,
            lpfnWndProc: Some(DefWindowProcW),
            hInstance: instance,
            lpszClassName: name,
            ..WNDCLASSW::default()
        };
        let style = WS_POPUP | WS_CLIPSIBLINGS | WS_CLIPCHILDREN;
        // SAFETY: the name is static and ends in a zero. Registering the class a second time fails,
        // and leaves the first in place.
        let window = unsafe {
            RegisterClassW(&class);
            let none = null_mut();
            CreateWindowExW(0, name, name, style, 0, 0, 1, 1, none, none, instance, null())
        };
        let Some(address) = NonZeroIsize::new(window as isize) else {
            let cause = io::Error::last_os_error();
            return Err(creation_error(format!("no hidden window could be made: {cause}")));
        };
        let mut handle = Win32WindowHandle::new(address);
        handle.hinstance = NonZeroIsize::new(instance as isize);
        Ok(Self { window, handle: handle.into() })
    }
}

impl Drop for HiddenWindow {
    fn drop(&mut self) {
        // SAFETY: the window is ours, and this type cannot leave the thread that made it.
        unsafe { DestroyWindow(self.window) };
    }
}
