use std::time::{Duration, Instant};

use voxcarve_gl::{Gl, Texture2d, check_errors, clear_stale_errors, finish};
use voxcarve_volume::VoxelBox;

use crate::caster::Caster;
use crate::change_log::Revision;
use crate::depth::Viewpoint;
use crate::draw_call::{Cast, DrawCall, Targets};
use crate::picture::Tile;
use crate::rect::Rect;
use crate::schedule::{BLOCKING_PIECE, Band, Pace, Schedule};
use crate::{FrozenDepth, Hit, Picture, Result, Scene, ViewSettings};

/// How much one call to [`VolumeView::draw`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// One short step for an interactive view: a draft of what has changed, at reduced resolution
    /// if the GPU is slow, or else a little refinement.
    Responsive,
    /// A draft of what has changed at full resolution: one trilinear sample for each pixel.
    Draft,
    /// All the way to the smooth, anti-aliased picture.
    Finished,
}

/// What a draw did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drawn {
    /// Whether more calls would leave the picture as it is.
    pub finished: bool,
    /// The number of rays or slice pixels computed.
    pub cast_pixels: u64,
    /// How many pixels along each axis shared a ray.
    pub reduction: u32,
}

/// What the picture in the targets was drawn from.
#[derive(Debug)]
struct LastDraw {
    settings: ViewSettings,
    tile: Tile,
    revision: Revision,
}

/// A 3D picture of a [`Scene`] that is kept between draws, with the depth of each pixel.
#[derive(Debug)]
pub struct VolumeView {
    targets: Targets,
    caster: Caster,
    schedule: Schedule,
    last_draw: Option<LastDraw>,
}

impl VolumeView {
    /// A view that has drawn nothing yet.
    pub fn new(gl: &Gl) -> Result<Self> {
        let targets = Targets::new(gl)?;
        Ok(Self {
            targets,
            caster: Caster::default(),
            schedule: Schedule::default(),
            last_draw: None,
        })
    }

    /// Redraws what has changed in the scene or the settings, and refines the picture as far as
    /// `effort` allows. If the picture is finished and nothing has changed, no work is done.
    pub fn draw(
        &mut self,
        scene: &mut Scene,
        settings: &ViewSettings,
        size: [u32; 2],
        effort: Effort,
    ) -> Result<Drawn> {
        self.draw_tile(scene, settings, Tile::whole(size)?, effort)
    }

    /// The picture: RGBA8, premultiplied, top row first. Its GL name never changes.
    pub fn texture(&self) -> &Texture2d {
        &self.targets.colour
    }

    /// Reads the picture back.
    pub fn read(&self) -> Result<Picture> {
        Picture::read(self.texture())
    }

    /// The surface that a pixel of the picture shows.
    pub fn pick(&self, pixel: [f64; 2]) -> Result<Option<Hit>> {
        self.viewpoint().map_or(Ok(None), |viewpoint| viewpoint.pick(&self.targets.depth, pixel))
    }

    /// Keeps the surfaces as they are now, for a stroke to land on while it changes them.
    pub fn freeze(&self) -> Result<FrozenDepth> {
        let depth = &self.targets.depth;
        Ok(FrozenDepth::new(depth.copy([0; 2], depth.size())?, self.viewpoint()))
    }

    fn viewpoint(&self) -> Option<Viewpoint> {
        self.last_draw.as_ref().map(|last_draw| Viewpoint {
            camera: last_draw.settings.camera,
            size: last_draw.tile.size,
        })
    }

    pub(crate) fn draw_tile(
        &mut self,
        scene: &mut Scene,
        settings: &ViewSettings,
        tile: Tile,
        effort: Effort,
    ) -> Result<Drawn> {
        settings.validate()?;
        clear_stale_errors(&scene.gl);
        if self.last_draw.as_ref().is_some_and(|last_draw| !last_draw.costs_like(settings, tile)) {
            self.schedule.forget_cost();
        }
        // Until this draw has succeeded, nothing in the targets can be trusted.
        let before = self
            .last_draw
            .take()
            .filter(|last_draw| last_draw.settings == *settings && last_draw.tile == tile);
        let changed = before.and_then(|last_draw| scene.changes.since(last_draw.revision));
        let mut drawn = Drawn { finished: false, cast_pixels: 0, reduction: 1 };
        if changed.is_none_or(|changed| !changed.is_empty()) {
            self.targets.prepare(scene, tile.size)?;
            self.caster.prepare(scene, settings)?;
            let changed = changed.filter(|_| scene.optimisations.partial_recast);
            if changed.is_none() {
                self.schedule.restart();
            }
            drawn = self.draft(scene, settings, tile, changed, effort)?;
        }
        if effort != Effort::Responsive || drawn.cast_pixels == 0 {
            drawn.cast_pixels += self.refine(scene, settings, tile, effort)?;
        }
        if drawn.cast_pixels > 0 {
            check_errors(&scene.gl, "casting rays")?;
        }
        self.last_draw =
            Some(LastDraw { settings: settings.clone(), tile, revision: scene.changes.now() });
        Ok(Drawn { finished: self.schedule.is_finished(), ..drawn })
    }

    /// Works through the schedule as far as the effort goes, and returns the number of rays cast.
    fn refine(
        &mut self,
        scene: &Scene,
        settings: &ViewSettings,
        tile: Tile,
        effort: Effort,
    ) -> Result<u64> {
        let call = DrawCall { scene, settings, tile, targets: &self.targets };
        let pace = Pace::of(scene);
        let started = Instant::now();
        let mut rays = 0;
        let piece = if effort == Effort::Responsive { pace.refinement / 2 } else { BLOCKING_PIECE };
        loop {
            let should_continue = match effort {
                Effort::Responsive => started.elapsed() < pace.refinement,
                Effort::Draft => !self.schedule.is_drafted(),
                Effort::Finished => true,
            };
            if !should_continue {
                return Ok(rays);
            }
            let Some(Band { cast, pixels }) = self.schedule.next(piece, pace) else {
                return Ok(rays);
            };
            let took = timed_cast(&self.caster, &call, cast, pixels)?;
            rays += pixels.area();
            if effort != Effort::Responsive {
                log::trace!("{cast:?} of {pixels:?} took {took:?}");
                self.schedule.record_band(took.unwrap_or_default());
            }
        }
    }

    /// Casts the pixels that a change has touched, or leaves them to the bands if they are too many.
    /// With no box, it casts all.
    fn draft(
        &mut self,
        scene: &Scene,
        settings: &ViewSettings,
        tile: Tile,
        changed: Option<VoxelBox>,
        effort: Effort,
    ) -> Result<Drawn> {
        let whole = Rect::whole(tile.size);
        let call = DrawCall { scene, settings, tile, targets: &self.targets };
        let pixels_of = |voxels: Option<VoxelBox>| voxels.map_or(whole, |of| call.footprint(&of));
        let touched = pixels_of(changed.map(|voxels| self.caster.affected(scene.grid(), &voxels)));
        let influenced = pixels_of(changed.map(|voxels| Caster::influenced(scene, &voxels)));
        let pace = Pace::of(scene);
        // A CPU has no watchdog, and its cost is guessed well enough.
        if touched == whole && !scene.is_software && !self.schedule.is_measured() {
            let time = |reduction| time_draft(&self.caster, &call, reduction);
            self.schedule.measure(whole, pace, time)?;
        }

        // An edit's shadow may fall anywhere, so with shadows the whole picture is refined again.
        let to_refine = if settings.traces_cones() { whole } else { influenced };
        let may_reduce = effort == Effort::Responsive && scene.optimisations.reduced_resolution;
        if effort != Effort::Responsive && !self.schedule.fits_one_piece(touched, pace) {
            self.schedule.defer_draft(touched, to_refine);
            return Ok(Drawn { finished: false, cast_pixels: 0, reduction: 1 });
        }

        let reduction = if may_reduce { self.schedule.reduction(touched, pace) } else { 1 };
        let rays = touched.area().div_ceil(u64::from(reduction.pow(2)));
        let cast = Cast::Draft { reduction };
        if effort == Effort::Draft || touched != whole {
            self.caster.cast(&call, cast, touched)?;
        } else if let Some(took) = timed_cast(&self.caster, &call, cast, touched)? {
            self.schedule.record_time(rays, took);
        }
        self.schedule.record_draft(touched, reduction, to_refine);
        Ok(Drawn { finished: false, cast_pixels: rays, reduction })
    }
}

impl LastDraw {
    /// Whether the cost of this picture says anything about that of another.
    fn costs_like(&self, settings: &ViewSettings, tile: Tile) -> bool {
        self.tile.origin == tile.origin
            && self.settings.mode == settings.mode
            && self.settings.transfer.discrete == settings.transfer.discrete
    }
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
