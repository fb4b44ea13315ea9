use voxcarve_gl::{Gl, Texture2d, check_errors, clear_stale_errors};

use crate::caster::Caster;
use crate::change_log::Revision;
use crate::depth::Viewpoint;
use crate::draw_call::{DrawCall, Targets};
use crate::picture::Tile;
use crate::ray_programs::awaits_walls;
use crate::refining::{draft, refine};
use crate::schedule::Schedule;
use crate::{FrozenDepth, Hit, Picture, Result, Scene, ViewSettings};

/// How much one call to [`VolumeView::draw`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// One short step for an interactive view: a draft of what has changed, at reduced resolution
    /// if the GPU is slow, or else a little refinement.
    Responsive,
    /// As `Responsive`, with no refinement, which would hold up the next move of a brush.
    Stroking,
    /// A draft of what has changed at full resolution: one trilinear sample for each pixel.
    Draft,
    /// All the way to the smooth, anti-aliased picture.
    Finished,
}

impl Effort {
    /// Whether someone is waiting for the next frame.
    pub(crate) fn is_interactive(self) -> bool {
        matches!(self, Self::Responsive | Self::Stroking)
    }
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
    omits_walls: bool,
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
        let omits_walls = effort.is_interactive() && awaits_walls(scene, settings);
        // Until this draw has succeeded, nothing in the targets can be trusted.
        let before = self.last_draw.take().filter(|last| {
            last.settings == *settings && last.tile == tile && last.omits_walls == omits_walls
        });
        let changed = before.and_then(|last_draw| scene.changes.since(last_draw.revision));
        let mut drawn = Drawn { finished: false, cast_pixels: 0, reduction: 1 };
        if changed.is_none_or(|changed| !changed.is_empty()) {
            self.targets.prepare(scene, tile.size)?;
            self.caster.prepare(scene, settings)?;
            let changed = changed.filter(|_| scene.optimisations.partial_recast);
            if changed.is_none() {
                self.schedule.restart();
            }
            let call = DrawCall { scene, settings, tile, targets: &self.targets, omits_walls };
            drawn = draft(&self.caster, &mut self.schedule, &call, changed, effort)?;
        }
        if !effort.is_interactive() || drawn.cast_pixels == 0 {
            let call = DrawCall { scene, settings, tile, targets: &self.targets, omits_walls };
            drawn.cast_pixels += refine(&self.caster, &mut self.schedule, &call, effort)?;
        }
        if drawn.cast_pixels > 0 {
            check_errors(&scene.gl, "casting rays")?;
        }
        let revision = scene.changes.now();
        self.last_draw = Some(LastDraw { settings: settings.clone(), tile, revision, omits_walls });
        Ok(Drawn { finished: self.schedule.is_finished(), ..drawn })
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
