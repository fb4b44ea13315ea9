//! Assembles and compiles the variants of each shader.

use std::collections::HashMap;
use std::rc::Rc;

use voxcarve_gl::{ComputeProgram, Gl, PendingProgram};

use crate::{Result, blockers, cells, colour_map, material, skip_field};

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

#[derive(Debug, PartialEq, Eq, Hash)]
struct ProgramKey {
    shader: Shader,
    variant: Variant,
}

/// Programs, each compiled when it is first needed.
#[derive(Debug, Default)]
pub(crate) struct Programs {
    ready: HashMap<ProgramKey, Rc<ComputeProgram>>,
    pending: HashMap<ProgramKey, PendingProgram>,
}

impl Programs {
    pub fn get(&mut self, gl: &Gl, shader: Shader, variant: Variant) -> Result<Rc<ComputeProgram>> {
        let key = ProgramKey { shader, variant };
        if let Some(program) = self.ready.get(&key) {
            return Ok(program.clone());
        }
        let program = Rc::new(match self.pending.remove(&key) {
            Some(pending) => pending.finish()?,
            None => ComputeProgram::new(gl, &assemble(key.shader, &key.variant))?,
        });
        self.ready.insert(key, program.clone());
        Ok(program)
    }

    /// Has the driver compile a program in the background, if it can. Returns whether that is over,
    /// so that there is nothing to gain by putting off [`Self::get`].
    pub fn anticipate(&mut self, gl: &Gl, shader: Shader, variant: Variant) -> Result<bool> {
        let key = ProgramKey { shader, variant };
        if self.ready.contains_key(&key) {
            return Ok(true);
        }
        if let Some(pending) = self.pending.get(&key) {
            return Ok(pending.is_compiled());
        }
        let source = assemble(key.shader, &key.variant);
        let Some(pending) = PendingProgram::in_background(gl, &source)? else { return Ok(true) };
        self.pending.insert(key, pending);
        Ok(false)
    }

    pub fn count(&self) -> usize {
        self.ready.len()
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
