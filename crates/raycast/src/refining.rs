//! Casts a picture's draft, and then the pieces that its [`Schedule`] hands out.

use std::time::{Duration, Instant};

use voxcarve_gl::finish;
use voxcarve_volume::VoxelBox;

use crate::caster::Caster;
use crate::draw_call::{Cast, DrawCall};
use crate::ray_programs::{awaits_smoothing, order_walls};
use crate::rect::Rect;
use crate::schedule::{BLOCKING_PIECE, Band, Pace, Schedule};
use crate::{Drawn, Effort, Result};

/// Works through the schedule as far as the effort goes, and returns the number of rays cast.
pub(crate) fn refine(
    caster: &Caster,
    schedule: &mut Schedule,
    call: &DrawCall,
    effort: Effort,
) -> Result<u64> {
    let pace = Pace::of(call.scene);
    let started = Instant::now();
    let mut rays = 0;
    let piece = if effort.is_interactive() { pace.refinement / 2 } else { BLOCKING_PIECE };
    loop {
        let should_continue = match effort {
            Effort::Responsive => started.elapsed() < pace.refinement && can_go_on(schedule, call),
            Effort::Stroking => false,
            Effort::Draft => !schedule.is_drafted(),
            Effort::Finished => true,
        };
        if !should_continue {
            return Ok(rays);
        }
        let Some(Band { cast, pixels }) = schedule.next(piece, pace) else {
            return Ok(rays);
        };
        let took = timed_cast(caster, call, cast, pixels)?;
        rays += pixels.area();
        if !effort.is_interactive() {
            log::trace!("{cast:?} of {pixels:?} took {took:?}");
            schedule.record_band(took.unwrap_or_default());
        }
    }
}

/// Casts the pixels that a change has touched, or leaves them to the bands if they are too many.
/// With no box, it casts all.
pub(crate) fn draft(
    caster: &Caster,
    schedule: &mut Schedule,
    call: &DrawCall,
    changed: Option<VoxelBox>,
    effort: Effort,
) -> Result<Drawn> {
    let DrawCall { scene, settings, tile, .. } = *call;
    let whole = Rect::whole(tile.size);
    let pixels_of = |voxels: Option<VoxelBox>| voxels.map_or(whole, |of| call.footprint(&of));
    let touched = pixels_of(changed.map(|voxels| caster.affected(scene.grid(), &voxels)));
    let influenced = pixels_of(changed.map(|voxels| Caster::influenced(scene, &voxels)));
    let pace = Pace::of(scene);
    // A CPU has no watchdog, and its cost is guessed well enough.
    if touched == whole && !scene.is_software && !schedule.is_measured() {
        let time = |reduction| time_draft(caster, call, reduction);
        schedule.measure(whole, pace, time)?;
    }

    // An edit's shadow may fall anywhere, so with shadows the whole picture is refined again.
    let to_refine = if settings.traces_cones() { whole } else { influenced };
    let may_reduce = effort.is_interactive() && scene.optimisations.reduced_resolution;
    if !effort.is_interactive() && !schedule.fits_one_piece(touched, pace) {
        schedule.defer_draft(touched, to_refine);
        return Ok(Drawn { finished: false, cast_pixels: 0, reduction: 1 });
    }

    let reduction = if may_reduce { schedule.reduction(touched, pace) } else { 1 };
    let rays = touched.area().div_ceil(u64::from(reduction.pow(2)));
    let cast = Cast::Draft { reduction };
    if effort == Effort::Draft || touched != whole {
        caster.cast(call, cast, touched)?;
    } else if let Some(took) = timed_cast(caster, call, cast, touched)? {
        schedule.record_time(rays, took);
    }
    schedule.record_draft(touched, reduction, to_refine);
    Ok(Drawn { finished: false, cast_pixels: rays, reduction })
}

/// Whether the next piece of work needs no ray caster that is still being compiled.
fn can_go_on(schedule: &Schedule, call: &DrawCall) -> bool {
    if !schedule.is_drafted() || schedule.is_finished() {
        return true;
    }
    let must_wait = call.omits_walls || awaits_smoothing(call.scene, call.settings);
    order_walls(call.scene, call.settings);
    !must_wait
}

/// Casts and waits. There is no time for a cast that had to compile a shader, as it would mislead.
fn timed_cast(
    caster: &Caster,
    call: &DrawCall,
    cast: Cast,
    pixels: Rect,
) -> Result<Option<Duration>> {
    finish(&call.scene.gl);
    let program_count = call.scene.program_count();
    let started = Instant::now();
    caster.cast(call, cast, pixels)?;
    finish(&call.scene.gl);
    Ok((program_count == call.scene.program_count()).then(|| started.elapsed()))
}

/// The time of a whole draft, which is cast again if the first had to compile a shader.
fn time_draft(caster: &Caster, call: &DrawCall, reduction: u32) -> Result<Duration> {
    let whole = Rect::whole(call.tile.size);
    loop {
        if let Some(took) = timed_cast(caster, call, Cast::Draft { reduction }, whole)? {
            log::debug!("a draft of {:?} pixels at 1/{reduction} took {took:?}", call.tile.size);
            return Ok(took);
        }
    }
}
