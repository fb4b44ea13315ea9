use std::time::{Duration, Instant};

use voxcarve_gl::{Gl, Texture2d, check_errors, finish};
use voxcarve_volume::VoxelBox;

use crate::caster::{Cast, Caster, Frame, Targets};
use crate::change_log::Revision;
use crate::depth::Viewpoint;
use crate::picture::Tile;
use crate::rect::Rect;
use crate::schedule::{Pace, Schedule};
use crate::{FrozenDepth, Hit, Picture, Result, Scene, ViewSettings};

/// A blocking draw works in pieces of about this length, well short of a driver's watchdog.
const BLOCKING_PIECE: Duration = Duration::from_millis(250);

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

/// What the targets hold.
#[derive(Debug)]
struct Shown {
    settings: ViewSettings,
    tile: Tile,
    revision: Revision,
}

/// A lasting 3D picture of a [`Scene`], with the depth of each pixel.
#[derive(Debug)]
pub struct VolumeView {
    targets: Targets,
    caster: Caster,
    schedule: Schedule,
    shown: Option<Shown>,
}

impl VolumeView {
    /// A view that has drawn nothing yet.
    pub fn new(gl: &Gl) -> Result<Self> {
        let targets = Targets::new(gl)?;
        Ok(Self { targets, caster: Caster::default(), schedule: Schedule::default(), shown: None })
    }

    /// Brings the picture closer to the scene and the settings. A finished one costs nothing.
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
        self.shown
            .as_ref()
            .map(|shown| Viewpoint { camera: shown.settings.camera, size: shown.tile.size })
    }

    pub(crate) fn draw_tile(
        &mut self,
        scene: &mut Scene,
        settings: &ViewSettings,
        tile: Tile,
        effort: Effort,
    ) -> Result<Drawn> {
        settings.validate()?;
        // Until this draw has succeeded, nothing in the targets can be trusted.
        let before =
            self.shown.take().filter(|shown| shown.settings == *settings && shown.tile == tile);
        let changed = before.and_then(|shown| scene.changes.since(shown.revision));
        let mut drawn = Drawn { finished: false, cast_pixels: 0, reduction: 1 };
        if changed.is_none_or(|changed| !changed.is_empty()) {
            self.targets.resize(tile.size)?;
            self.caster.prepare(scene, settings)?;
            let touched = match changed.filter(|_| scene.optimisations.partial_recast) {
                Some(changed) => footprint(
                    scene,
                    settings,
                    &self.caster.affected(scene.grid(), &changed),
                    tile.size,
                ),
                None => {
                    self.schedule.restart();
                    Rect::whole(tile.size)
                }
            };
            drawn = self.draft(scene, settings, tile, touched, effort)?;
        }
        if effort != Effort::Responsive || drawn.cast_pixels == 0 {
            drawn.cast_pixels += self.refine(scene, settings, tile, effort)?;
        }
        if drawn.cast_pixels > 0 {
            check_errors(&scene.gl, "casting rays")?;
        }
        self.shown =
            Some(Shown { settings: settings.clone(), tile, revision: scene.changes.now() });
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
        let frame = Frame { scene, settings, tile, targets: &self.targets };
        let (pace, started, mut rays) = (Pace::new(scene.software), Instant::now(), 0);
        let piece = if effort == Effort::Responsive { pace.refinement / 2 } else { BLOCKING_PIECE };
        loop {
            let goes_on = match effort {
                Effort::Responsive => started.elapsed() < pace.refinement,
                Effort::Draft => !self.schedule.is_drafted(),
                Effort::Finished => true,
            };
            let work = goes_on.then(|| self.schedule.next(piece, pace)).flatten();
            let Some((cast, pixels)) = work else { return Ok(rays) };
            self.caster.cast(&frame, cast, pixels)?;
            rays += pixels.area();
            finish(&scene.gl);
        }
    }

    /// Casts the pixels that a change has touched.
    fn draft(
        &mut self,
        scene: &Scene,
        settings: &ViewSettings,
        tile: Tile,
        touched: Rect,
        effort: Effort,
    ) -> Result<Drawn> {
        let whole = Rect::whole(tile.size);
        let adapts = effort == Effort::Responsive && scene.optimisations.reduced_resolution;
        let reduction =
            if adapts { self.schedule.reduction(touched, Pace::new(scene.software)) } else { 1 };
        let rays = touched.area().div_ceil(u64::from(reduction.pow(2)));
        let timed = effort != Effort::Draft && touched == whole;
        if timed {
            finish(&scene.gl);
        }
        let (started, programs) = (Instant::now(), scene.program_count());
        let frame = Frame { scene, settings, tile, targets: &self.targets };
        self.caster.cast(&frame, Cast::Draft { reduction }, touched)?;
        // A cast that had to compile a shader says nothing about the next.
        if timed && programs == scene.program_count() {
            finish(&scene.gl);
            self.schedule.measured(rays, started.elapsed());
        }
        // An edit's shadow may fall anywhere, and refinement catches up with it.
        self.schedule.redrafted(
            touched,
            reduction,
            if settings.traces_cones() { whole } else { touched },
        );
        Ok(Drawn { finished: false, cast_pixels: rays, reduction })
    }
}

/// The pixels whose rays may pass through a box.
fn footprint(scene: &Scene, settings: &ViewSettings, voxels: &VoxelBox, size: [u32; 2]) -> Rect {
    let corners = scene.grid().corners_mm(voxels);
    let pixels: Option<Vec<_>> =
        corners.iter().map(|&corner| settings.camera.project(corner, size)).collect();
    pixels.map_or(Rect::whole(size), |pixels| Rect::around(&pixels, 1.0, size))
}
