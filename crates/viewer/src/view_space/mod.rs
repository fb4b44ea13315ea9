//! Between the window's points and a scan's millimetres, and drawing in those terms.

pub mod annotations;
mod frame;
pub mod planes;
mod pointer;

pub use self::frame::ViewFrame;
pub use self::pointer::Pointer;
