//! Draws a figure's views, a little at a time so that the window stays alive.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use voxcarve_raycast::{Effort, Picture, Scene, SceneRevision, Tile, TileRenderer};
use voxcarve_volume::{Progress, check_room};

use crate::canvas::Canvas;
use crate::figure::Figure;

/// One call starts no more work once it has taken this long.
const TIME_PER_CALL: Duration = Duration::from_millis(8);

/// A figure that is being drawn. If the scan changes on the way it starts again, so that no figure
/// shows half an edit.
pub struct FigureRender {
    figure: Figure,
    picture: Picture,
    effort: Effort,
    pieces: Vec<Piece>,
    pieces_done: usize,
    revision: SceneRevision,
    has_restarted: bool,
}

/// One tile of one panel.
struct Piece {
    panel: usize,
    tile: Tile,
}

/// A figure whose views are drawn. What is left to do needs no GL, so any thread can do it.
pub struct RenderedFigure {
    figure: Figure,
    picture: Picture,
}

impl FigureRender {
    fn new(figure: Figure, scene: &Scene, effort: Effort) -> Result<Self> {
        let [width, height] = figure.size();
        check_room(4 * width as usize * height as usize)
            .with_context(|| format!("a picture of {width} x {height} pixels"))?;
        let mut pieces = Vec::new();
        for (index, panel) in figure.panels().iter().enumerate() {
            let tiles = scene.tiles(panel.size(), effort)?;
            pieces.extend(tiles.into_iter().map(|tile| Piece { panel: index, tile }));
        }
        Ok(Self {
            picture: Picture::blank(figure.size())?,
            figure,
            effort,
            pieces,
            pieces_done: 0,
            revision: scene.picture_revision(),
            has_restarted: false,
        })
    }

    /// Begins a figure of a canvas's scan. Nothing is drawn until [`Self::advance`].
    pub fn begin(figure: Figure, canvas: &mut Canvas) -> Result<Self> {
        Self::new(figure, canvas.scene()?, Effort::Responsive)
    }

    /// Does a frame's worth of work.
    pub fn advance(&mut self, renderer: &mut TileRenderer, canvas: &mut Canvas) -> Result<()> {
        let scene = canvas.scene()?;
        if self.revision != scene.picture_revision() {
            self.revision = scene.picture_revision();
            self.pieces_done = 0;
            self.has_restarted = true;
            // The edit may not be over, and the window needs this frame to show it.
            return Ok(());
        }
        let started = Instant::now();
        while !self.is_done() && started.elapsed() < TIME_PER_CALL {
            self.draw_piece(renderer, scene)?;
        }
        Ok(())
    }

    fn draw_piece(&mut self, renderer: &mut TileRenderer, scene: &mut Scene) -> Result<()> {
        let Piece { panel, tile } = self.pieces[self.pieces_done];
        let panel = &self.figure.panels()[panel];
        if let Some(pixels) = renderer.draw(scene, &panel.subject, tile, self.effort)? {
            let [left, top] = panel.origin();
            self.picture.paste(&pixels, [left + tile.origin[0], top + tile.origin[1]]);
            self.pieces_done += 1;
        }
        Ok(())
    }

    pub fn is_done(&self) -> bool {
        self.pieces_done == self.pieces.len()
    }

    /// Reports the share of tiles that are drawn. Fails if the user has cancelled.
    pub fn report_to(&self, progress: &Progress) -> Result<()> {
        Ok(progress.report(self.pieces_done, self.pieces.len())?)
    }

    /// Whether a change to the scan has made it start again since this was last asked.
    pub fn take_restart(&mut self) -> bool {
        std::mem::take(&mut self.has_restarted)
    }

    /// Call this only when [`Self::is_done`] is true.
    pub fn end(self) -> RenderedFigure {
        RenderedFigure { figure: self.figure, picture: self.picture }
    }
}

impl RenderedFigure {
    /// Fills in all that is not a view: the margins, the letters, the bars and the measurements.
    pub fn finish(mut self) -> Picture {
        self.figure.paint_around_views(&mut self.picture);
        self.picture
    }
}

impl Figure {
    /// Draws the whole figure in one go.
    pub fn draw(
        self,
        renderer: &mut TileRenderer,
        scene: &mut Scene,
        effort: Effort,
        progress: &Progress,
    ) -> Result<Picture> {
        let mut render = FigureRender::new(self, scene, effort)?;
        while !render.is_done() {
            render.draw_piece(renderer, scene)?;
            render.report_to(progress)?;
        }
        Ok(render.end().finish())
    }

    /// A quick picture of a small figure of a canvas's scan.
    pub fn draft(self, renderer: &mut TileRenderer, canvas: &mut Canvas) -> Result<Picture> {
        self.draw(renderer, canvas.scene()?, Effort::Draft, &Progress::default())
    }
}
