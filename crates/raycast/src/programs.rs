//! Assembles and compiles the variants of each shader.

use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use voxcarve_gl::glow::ProgramBinary;
use voxcarve_gl::{ComputeProgram, Gl};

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
struct ProgramKey {
    shader: Shader,
    variant: Variant,
}

/// Programs, each compiled when it is first needed, or ahead of that by a [`Compiler`].
#[derive(Default)]
pub(crate) struct Programs {
    ready: HashMap<ProgramKey, Rc<ComputeProgram>>,
    compiler: Option<Arc<Compiler>>,
    ordered: HashMap<ProgramKey, Receiver<ProgramBinary>>,
}

impl Programs {
    pub fn get(&mut self, gl: &Gl, shader: Shader, variant: Variant) -> Result<Rc<ComputeProgram>> {
        let key = ProgramKey { shader, variant };
        self.collect(gl, &key, Duration::ZERO);
        if let Some(program) = self.ready.get(&key) {
            return Ok(program.clone());
        }
        let started = Instant::now();
        let program = Rc::new(ComputeProgram::new(gl, &assemble(key.shader, &key.variant))?);
        log::debug!("compiled {key:?} in {:.0?}", started.elapsed());
        self.ordered.remove(&key);
        self.ready.insert(key, program.clone());
        Ok(program)
    }

    pub fn set_compiler(&mut self, compiler: Arc<Compiler>) {
        self.compiler = Some(compiler);
    }

    /// Has the compiler, if there is one, start on a program. Returns whether this is a new order.
    pub fn order(&mut self, shader: Shader, variant: Variant) -> bool {
        let key = ProgramKey { shader, variant };
        let is_known = self.ready.contains_key(&key) || self.ordered.contains_key(&key);
        let Some(compiler) = self.compiler.as_ref().filter(|_| !is_known) else { return false };
        let binary = compiler.submit(assemble(key.shader, &key.variant));
        self.ordered.insert(key, binary);
        true
    }

    /// Orders a program, and says whether the compiler is still at work on it.
    pub fn is_awaited(&mut self, gl: &Gl, shader: Shader, variant: Variant) -> bool {
        /// Long enough for a program that the driver has cached, so that no stand-in flashes up.
        const FIRST_WAIT: Duration = Duration::from_millis(60);
        let is_new = self.order(shader, variant.clone());
        let key = ProgramKey { shader, variant };
        self.collect(gl, &key, if is_new { FIRST_WAIT } else { Duration::ZERO });
        self.compiler.is_some() && self.ordered.contains_key(&key)
    }

    /// Takes an order's binary, if it has come. A compiler that has failed once is used no more.
    fn collect(&mut self, gl: &Gl, key: &ProgramKey, wait: Duration) {
        let Some(order) = self.ordered.get(key) else { return };
        let binary = match order.recv_timeout(wait) {
            Err(RecvTimeoutError::Timeout) => return,
            binary => binary.ok(),
        };
        self.ordered.remove(key);
        let started = Instant::now();
        match binary.and_then(|binary| ComputeProgram::from_binary(gl, &binary)) {
            Some(program) => {
                log::debug!("loaded {key:?} in {:.0?}", started.elapsed());
                self.ready.insert(key.clone(), Rc::new(program));
            }
            None => {
                log::info!("the shader compiler gave no program that this driver takes");
                self.compiler = None;
            }
        }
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
