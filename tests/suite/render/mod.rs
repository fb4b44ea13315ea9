//! The ray caster, slices and `voxcarve render`.

mod command;
mod faces;
mod figures;
mod first_picture;
mod formats;
mod optics;
mod picking;
mod rig;
mod slices;
mod updates;
