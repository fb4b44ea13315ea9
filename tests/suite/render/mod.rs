//! The ray caster, slices and `voxcarve render`.

mod command;
mod compiler;
mod faces;
mod figures;
mod first_picture;
mod formats;
mod optics;
mod overlay_looks;
mod overlays;
mod picking;
mod rig;
mod slabs;
mod slices;
mod updates;
