//! The machine offers what the other tests rely on.

use cudarc::driver::CudaContext;
use glow::HasContext;

use crate::support::{self, Display};

#[test]
#[cfg_attr(not(has_gpu), ignore = "needs an NVIDIA GPU")]
fn cuda_and_gl_run_on_an_nvidia_gpu() {
    // SAFETY: only tries to load the driver's library.
    assert!(unsafe { cudarc::driver::sys::is_culib_present() }, "no NVIDIA driver is installed");
    CudaContext::new(0).expect("CUDA finds a GPU");
    let context = support::headless();
    // SAFETY: the context is current.
    let vendor = unsafe { context.gl().get_parameter_string(glow::VENDOR) };
    assert!(vendor.contains("NVIDIA"), "GL runs on {vendor}");
}

#[test]
#[cfg_attr(not(has_display), ignore = "needs Xvfb and xdotool")]
fn window_tests_can_move_the_pointer_and_see_the_screen() {
    let display = Display::start();
    display.xdotool("mousemove 31 47");
    assert!(display.xdotool("getmouselocation").starts_with("x:31 y:47 "));
    let screen = display.screenshot();
    assert_eq!((screen.width, screen.height), (1920, 1080));
    assert_eq!(screen.pixel(1919, 1079), [0, 0, 0, 255]);
}
