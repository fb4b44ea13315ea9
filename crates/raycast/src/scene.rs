//! The textures that views draw, and what is derived from them for all views.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use voxcarve_gl::{
    ComputeProgram, Gl, GlInfo, Pass, Sampler, Texture2d, Texture3d, TextureFormat, WorkTexture,
};
use voxcarve_volume::{Encoding, Grid, Scaling, VoxelBox};

use crate::cells::CellRanges;
use crate::change_log::ChangeLog;
use crate::error::require;
use crate::overlay::Overlays;
use crate::programs::{Programs, Shader, Variant};
use crate::walls::Walls;
use crate::{ColourMap, Compiler, Error, LabelStyles, Result, ScanProfile};

/// A switch for each shortcut, so that pictures with and without it can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Optimisations {
    /// Rays jump over cells that hold nothing visible.
    pub skipping: bool,
    /// Rays stop once they are nearly opaque.
    pub early_termination: bool,
    /// An edit redraws only the pixels that it touches.
    pub partial_recast: bool,
    /// [`Effort::Responsive`](crate::Effort::Responsive) may cast fewer rays than there are pixels.
    pub reduced_resolution: bool,
}

impl Optimisations {
    /// All of them off.
    pub const NONE: Self = Self {
        skipping: false,
        early_termination: false,
        partial_recast: false,
        reduced_resolution: false,
    };
}

impl Default for Optimisations {
    fn default() -> Self {
        Self {
            skipping: true,
            early_termination: true,
            partial_recast: true,
            reduced_resolution: true,
        }
    }
}

/// A borrowed texture, and the ranges of its cells.
#[derive(Debug)]
struct Layer {
    texture: Texture3d,
    ranges: CellRanges,
}

/// A scan and its labels, ready to be drawn by any number of views.
///
/// It borrows its textures by name and never changes or deletes them. Whoever writes to one says
/// so with [`Self::invalidate`] or [`Self::invalidate_labels`].
#[derive(Debug)]
pub struct Scene {
    pub(crate) gl: Gl,
    pub(crate) changes: ChangeLog,
    pub(crate) optimisations: Optimisations,
    /// Whether GL runs on the CPU.
    pub(crate) is_software: bool,
    pub(crate) colour_maps: Texture2d,
    grid: Grid,
    value_from_sample: Scaling,
    scan: Layer,
    labels: Option<Layer>,
    /// The scan as it was opened, while differences from it are highlighted.
    opened: Option<Texture3d>,
    /// The same for the labels.
    opened_labels: Option<Texture3d>,
    pub(crate) walls: Option<Walls>,
    label_styles: LabelStyles,
    /// The styles as a texture, which is made at the first draw after they change.
    label_table: Option<Texture2d>,
    pub(crate) overlays: Overlays,
    pub(crate) linear: Sampler,
    pub(crate) nearest: Sampler,
    pub(crate) programs: RefCell<Programs>,
}

impl Scene {
    /// Borrows a scan's texture, which has the grid's size and the encoding's filterable format.
    pub fn new(
        gl: &Gl,
        scan_texture: u32,
        grid: Grid,
        encoding: Encoding,
        scaling: Scaling,
    ) -> Result<Self> {
        let info = GlInfo::query(gl)?;
        require_valid_scaling(scaling)?;
        let texture = borrow(gl, "scan", scan_texture, &grid, TextureFormat::of(encoding))?;
        Ok(Self {
            gl: gl.clone(),
            changes: ChangeLog::new(),
            optimisations: Optimisations::default(),
            is_software: is_software(&info),
            colour_maps: ColourMap::texture(gl)?,
            grid,
            value_from_sample: chained(encoding.stored_from_sample(), scaling),
            scan: Layer { texture, ranges: CellRanges::new(gl, &grid)? },
            labels: None,
            opened: None,
            opened_labels: None,
            walls: None,
            label_styles: LabelStyles::default(),
            label_table: None,
            overlays: Overlays::default(),
            linear: Sampler::linear(gl)?,
            nearest: Sampler::nearest(gl)?,
            programs: RefCell::default(),
        })
    }

    /// The scan's size and place.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Borrows an `R16UI` texture of labels on the same grid. `None` removes the labels.
    pub fn set_labels(&mut self, texture: Option<u32>) -> Result<()> {
        let layer = |name| -> Result<Layer> {
            let texture = borrow(&self.gl, "label", name, &self.grid, TextureFormat::R16Ui)?;
            Ok(Layer { texture, ranges: CellRanges::new(&self.gl, &self.grid)? })
        };
        self.labels = texture.map(layer).transpose()?;
        self.changes.restart();
        Ok(())
    }

    /// Changes how labels look. Giving the same styles again costs nothing.
    pub fn set_label_styles(&mut self, styles: &LabelStyles) {
        if *styles != self.label_styles {
            self.label_styles = styles.clone();
            self.label_table = None;
            self.invalidate_labels(&self.grid.bounds(), &[]);
        }
    }

    /// Borrows a copy of the scan as it was opened, and highlights what differs from it. `None`
    /// ends the highlight.
    pub fn set_opened(&mut self, texture: Option<u32>) -> Result<()> {
        let format = self.scan.texture.format();
        let opened = |name| borrow(&self.gl, "opened scan's", name, &self.grid, format);
        self.opened = texture.map(opened).transpose()?;
        self.changes.restart();
        Ok(())
    }

    /// As [`Self::set_opened`], for the labels. It shows only while the scan's differences do.
    pub fn set_opened_labels(&mut self, texture: Option<u32>) -> Result<()> {
        let format = TextureFormat::R16Ui;
        let opened = |name| borrow(&self.gl, "opened labels'", name, &self.grid, format);
        self.opened_labels = texture.map(opened).transpose()?;
        self.changes.restart();
        Ok(())
    }

    /// Turns on the drawing of walls: the surfaces that cuts leave are then smooth and show their
    /// tissue. `profile` is that of the scan as it was opened. Masks and atlases get no walls.
    pub fn find_walls(&mut self, profile: &ScanProfile) -> Result<()> {
        self.walls = profile.outline().map(|outline| Walls::new(&self.gl, outline)).transpose()?;
        self.changes.restart();
        Ok(())
    }

    /// Says where the scan has been cut since it was opened. This redraws nothing, since a wall
    /// changes only when voxels do, and [`Self::invalidate`] is called for those.
    pub fn set_cut_bounds(&mut self, cut: &VoxelBox) {
        if let Some(walls) = &mut self.walls {
            walls.set_cut_bounds(&self.grid, cut);
        }
    }

    pub(crate) fn bind_walls(&self, pass: &Pass, level_from_value: Scaling) {
        if let Some(walls) = &self.walls {
            walls.bind(pass, &self.linear, level_from_value);
        }
    }

    /// Turns shortcuts on and off.
    pub fn set_optimisations(&mut self, optimisations: Optimisations) {
        if optimisations != self.optimisations {
            self.optimisations = optimisations;
            self.changes.restart();
        }
    }

    /// Notes that a box of the scan has changed. Listing its changed bricks, numbered as
    /// [`Grid::bricks`] does, saves work on a box that is mostly unchanged.
    pub fn invalidate(&mut self, bounds: &VoxelBox, bricks: &[u32]) {
        self.scan.invalidate(&self.grid, bounds, bricks, &mut self.changes);
    }

    /// As [`Self::invalidate`], for the labels.
    pub fn invalidate_labels(&mut self, bounds: &VoxelBox, bricks: &[u32]) {
        if let Some(labels) = &mut self.labels {
            labels.invalidate(&self.grid, bounds, bricks, &mut self.changes);
        }
    }

    pub(crate) fn refresh_label_table(&mut self) -> Result<()> {
        if self.labels.is_some() && self.label_table.is_none() {
            self.label_table = Some(self.label_styles.texture(&self.gl)?);
        }
        Ok(())
    }

    /// Recomputes the value ranges of the cells that have changed, by which rays skip empty space.
    pub(crate) fn refresh_ranges(&mut self) -> Result<()> {
        self.dispatch_ranges(&self.scan, self.scan_variant())?;
        self.scan.ranges.mark_fresh();
        if let Some(labels) = &self.labels {
            self.dispatch_ranges(labels, Variant::default().define("LABELS"))?;
        }
        if let Some(labels) = &mut self.labels {
            labels.ranges.mark_fresh();
        }
        Ok(())
    }

    /// The edited labels, if their differences from this texture are highlighted.
    pub(crate) fn labels_compared_with(&self, texture: &Texture3d) -> Option<&Texture3d> {
        let reference = self.opened.as_ref().and(self.opened_labels.as_ref())?;
        let labels = self.labels.as_ref().filter(|_| reference.name() == texture.name())?;
        Some(&labels.texture)
    }

    fn dispatch_ranges(&self, layer: &Layer, variant: Variant) -> Result<()> {
        if layer.ranges.is_stale() {
            let program = self.program(Shader::CellRanges, variant)?;
            layer.ranges.dispatch(&self.begin(&program, Scaling::IDENTITY));
        }
        Ok(())
    }

    pub(crate) fn scan_ranges(&self) -> &WorkTexture<3> {
        &self.scan.ranges.texture
    }

    pub(crate) fn label_ranges(&self) -> Option<&WorkTexture<3>> {
        self.labels.as_ref().map(|labels| &labels.ranges.texture)
    }

    /// The shader variant for the scan alone.
    pub(crate) fn scan_variant(&self) -> Variant {
        format_variant(self.scan.texture.format())
    }

    /// The shader variant for the scene's textures.
    pub(crate) fn variant(&self) -> Variant {
        self.scan_variant()
            .define_if("LABELS", self.labels.is_some())
            .define_if("DIFFERENCE", self.opened.is_some())
            .define_if("LABEL_DIFFERENCE", self.labels.is_some() && self.opened_labels.is_some())
    }

    pub(crate) fn program(&self, shader: Shader, variant: Variant) -> Result<Rc<ComputeProgram>> {
        self.programs.borrow_mut().get(&self.gl, shader, variant)
    }

    /// Uses the programs that another scene of the same context has compiled. Without its
    /// cache, NVIDIA's driver takes seconds to compile them again.
    pub fn share_programs_of(&mut self, other: &Self) {
        self.programs.get_mut().share(&other.programs.borrow());
    }

    /// Lets [`Effort::Responsive`](crate::Effort::Responsive) go on without the largest ray casters
    /// while these are compiled: the picture stays a draft, and shows no walls.
    pub fn set_compiler(&mut self, compiler: Arc<Compiler>) {
        self.programs.get_mut().compiler = Some(compiler);
    }

    /// How many programs it has compiled or shares.
    pub fn program_count(&self) -> usize {
        self.programs.borrow().count()
    }

    /// The slope and the intercept that take a texture's sample to a scaling of its value.
    pub(crate) fn after_sampling(&self, from_value: Scaling) -> [f32; 2] {
        let Scaling { slope, intercept } = chained(self.value_from_sample, from_value);
        [slope as f32, intercept as f32]
    }

    /// Starts a pass with the inputs of `scan.glsl` and `labels.glsl`.
    pub(crate) fn begin<'p>(
        &self,
        program: &'p ComputeProgram,
        level_from_value: Scaling,
    ) -> Pass<'p> {
        let pass = program.begin();
        bind_grid(&pass, &self.grid);
        pass.sample_volume(1, &self.scan.texture, &self.linear)
            .set("value_from_sample", self.after_sampling(Scaling::IDENTITY))
            .set("level_from_sample", self.after_sampling(level_from_value));
        if let (Some(labels), Some(table)) = (&self.labels, &self.label_table) {
            pass.sample_volume(2, &labels.texture, &self.nearest).sample(4, table);
        }
        if let Some(opened) = &self.opened {
            pass.sample_volume(3, opened, &self.linear);
        }
        if let Some(opened) = &self.opened_labels {
            pass.sample_volume(10, opened, &self.nearest);
        }
        pass
    }
}

impl Layer {
    fn invalidate(&mut self, grid: &Grid, bounds: &VoxelBox, bricks: &[u32], log: &mut ChangeLog) {
        let bounds = bounds.intersection(&grid.bounds());
        if !bounds.is_empty() {
            self.ranges.invalidate(grid, &bounds, bricks);
            log.record(bounds);
        }
    }
}

/// The shader variant for the texture that a pass has as its scan.
pub(crate) fn format_variant(format: TextureFormat) -> Variant {
    Variant::default()
        .define_if("FLOAT_SCAN", format == TextureFormat::R32F)
        .define_if("COLOUR_SCAN", format == TextureFormat::Rgba8)
}

/// Gives a pass the size of that texture.
pub(crate) fn bind_grid(pass: &Pass, grid: &Grid) {
    pass.set("dims", grid.dims().map(|edge| edge as i32))
        .set("texture_per_voxel", grid.dims().map(|edge| 1.0 / edge as f32));
}

/// Whether GL runs on the CPU.
pub(crate) fn is_software(info: &GlInfo) -> bool {
    ["llvmpipe", "softpipe", "Basic Render"].iter().any(|name| info.renderer.contains(name))
}

pub(crate) fn require_valid_scaling(scaling: Scaling) -> Result<()> {
    require(scaling.is_valid(), "scl_slope", "and scl_inter must be finite, and the slope not 0")
}

pub(crate) fn borrow(
    gl: &Gl,
    role: &'static str,
    name: u32,
    grid: &Grid,
    format: TextureFormat,
) -> Result<Texture3d> {
    let texture = Texture3d::inspect(gl, name)?;
    if texture.dims() == grid.dims() && texture.format() == format {
        return Ok(texture);
    }
    let describe = |[x, y, z]: [usize; 3], format| format!("{x} x {y} x {z} {format:?}");
    let found = describe(texture.dims(), texture.format());
    let needed = describe(grid.dims(), format);
    Err(Error::Texture { role, found, needed })
}

/// The scaling that applies `first` and then `second`.
pub(crate) fn chained(first: Scaling, second: Scaling) -> Scaling {
    Scaling { slope: first.slope * second.slope, intercept: second.value(first.intercept) }
}
