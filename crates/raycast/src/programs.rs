//! Assembles and compiles the variants of each shader.

use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use voxcarve_gl::{ComputeProgram, Gl, LinkedProgram};

use crate::{Compiler, Result, blockers, cells, colour_map, material, skip_field};

/// A pass of `voxcarve-shaders`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shader {
    CellRanges,
    Occupancy,
    Distance,
    Blockers,
    Halve,
    Composite,
    Projection,
    Enlarge,
    Slice,
    OverlaySlice,
    OverlayOccupancy,
    OverlaySurface,
    OverlayProjection,
    OverlayBlend,
}

impl Shader {
    fn source(self) -> &'static str {
        match self {
            Self::CellRanges => voxcarve_shaders::CELL_RANGES,
            Self::Occupancy => voxcarve_shaders::OCCUPANCY,
            Self::Distance => voxcarve_shaders::DISTANCE,
            Self::Blockers => voxcarve_shaders::BLOCKERS,
            Self::Halve => voxcarve_shaders::HALVE,
            Self::Composite => voxcarve_shaders::COMPOSITE,
            Self::Projection => voxcarve_shaders::PROJECTION,
            Self::Enlarge => voxcarve_shaders::ENLARGE,
            Self::Slice => voxcarve_shaders::SLICE,
            Self::OverlaySlice => voxcarve_shaders::OVERLAY_SLICE,
            Self::OverlayOccupancy => voxcarve_shaders::OVERLAY_OCCUPANCY,
            Self::OverlaySurface => voxcarve_shaders::OVERLAY_SURFACE,
            Self::OverlayProjection => voxcarve_shaders::OVERLAY_PROJECTION,
            Self::OverlayBlend => voxcarve_shaders::OVERLAY_BLEND,
        }
    }
}

/// The preprocessor names that are defined for one variant of a shader.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant(Vec<&'static str>);

impl Variant {
    pub fn define(mut self, name: &'static str) -> Self {
        self.0.push(name);
        self
    }

    pub fn define_if(self, name: &'static str, condition: bool) -> Self {
        if condition { self.define(name) } else { self }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ProgramKey {
    pub shader: Shader,
    pub variant: Variant,
}

impl ProgramKey {
    pub fn source(&self) -> String {
        assemble(self.shader, &self.variant)
    }
}

/// Programs, each compiled when it is first needed, or ahead of that by a [`Compiler`].
#[derive(Default)]
pub(crate) struct Programs {
    ready: HashMap<ProgramKey, Rc<ComputeProgram>>,
    pub compiler: Option<Arc<Compiler>>,
}

impl Programs {
    pub fn get(&mut self, gl: &Gl, shader: Shader, variant: Variant) -> Result<Rc<ComputeProgram>> {
        let key = ProgramKey { shader, variant };
        if let Some(program) = self.ready.get(&key) {
            return Ok(program.clone());
        }
        let started = Instant::now();
        let (program, how) = match self.take_from_compiler(&key) {
            Some(program) => (ComputeProgram::adopt(gl, program), "received"),
            None => (ComputeProgram::new(gl, &key.source())?, "compiled"),
        };
        log::debug!("{how} {key:?} in {:.0?}", started.elapsed());
        Ok(self.ready.entry(key).or_insert(Rc::new(program)).clone())
    }

    fn take_from_compiler(&self, key: &ProgramKey) -> Option<LinkedProgram> {
        /// A compiler that takes longer than this has hung.
        const PATIENCE: Duration = Duration::from_secs(60);
        let compiler = self.compiler.as_ref()?;
        compiler.wait_for(key, PATIENCE);
        compiler.take(key)
    }

    /// Has the compiler, if there is one, start on a program that will be wanted.
    pub fn order(&self, key: &ProgramKey) {
        if let Some(compiler) = self.compiler_for(key) {
            compiler.order(key);
        }
    }

    /// Orders a program, and says whether the compiler has yet to finish it.
    pub fn is_awaited(&self, key: &ProgramKey) -> bool {
        /// Long enough for a program that the driver has cached, so that no stand-in flashes up.
        const FIRST_WAIT: Duration = Duration::from_millis(60);
        let Some(compiler) = self.compiler_for(key) else { return false };
        if compiler.order(key) {
            compiler.wait_for(key, FIRST_WAIT);
        }
        compiler.is_waiting(key)
    }

    fn compiler_for(&self, key: &ProgramKey) -> Option<&Compiler> {
        self.compiler.as_deref().filter(|_| !self.ready.contains_key(key))
    }

    /// Adds the programs that another set has compiled, which both sets then own.
    pub fn share(&mut self, other: &Self) {
        self.ready.extend(other.ready.iter().map(|(key, program)| (key.clone(), program.clone())));
    }

    pub fn count(&self) -> usize {
        self.ready.len()
    }
}

impl fmt::Debug for Programs {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.ready.keys()).finish()
    }
}

fn assemble(shader: Shader, variant: &Variant) -> String {
    let constants = [
        ("CELL_EDGE", cells::CELL_EDGE),
        ("CELLS_PER_GROUP", cells::CELLS_PER_GROUP),
        ("MAX_SKIP", skip_field::MAX_SKIP),
        ("TABLE_BINS", material::TABLE_BINS),
        ("MAX_CLEAR_RANGES", material::MAX_CLEAR_RANGES),
        ("BLOCKER_LEVELS", blockers::LEVELS),
        ("NUMBER_CYCLE", colour_map::NUMBER_CYCLE),
    ];
    let definitions = constants.into_iter().chain(variant.0.iter().map(|&name| (name, 1)));
    let definitions: String =
        definitions.map(|(name, value)| format!("#define {name} {value}\n")).collect();
    format!("#version 430 core\n{definitions}{}", shader.source())
}
