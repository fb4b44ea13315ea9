//! The ray caster, slices and `voxcarve render`.

mod command;
mod formats;
mod optics;
mod picking;
mod rig;
mod slices;
mod updates;
