//! Between the window's points and a scan's millimetres, and drawing in those terms.

pub mod annotations;
mod frame;
pub mod hidden;
pub mod measurements;
pub mod planes;
mod pointer;
pub mod shapes;
pub mod squaring;
pub mod walls;
pub mod wedge;

pub use self::frame::ViewFrame;
pub use self::pointer::Pointer;

/// The world's axes, by the sides of the patient that they run between.
pub const AXIS_NAMES: [&str; 3] = ["L to R", "P to A", "I to S"];
