//! Compute-shader volume ray caster and slice renderer.
