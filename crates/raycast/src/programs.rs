//! Assembles and compiles the variants of each shader.

use std::collections::HashMap;
use std::rc::Rc;

use voxcarve_gl::{ComputeProgram, Gl};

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

/// Programs, each compiled when it is first needed.
#[derive(Debug, Default)]
pub(crate) struct Programs(HashMap<ProgramKey, Rc<ComputeProgram>>);

impl Programs {
    pub fn get(&mut self, gl: &Gl, shader: Shader, variant: Variant) -> Result<Rc<ComputeProgram>> {
        let key = ProgramKey { shader, variant };
        if let Some(program) = self.0.get(&key) {
            return Ok(program.clone());
        }
        let program = Rc::new(ComputeProgram::new(gl, &assemble(key.shader, &key.variant))?);
        self.0.insert(key, program.clone());
        Ok(program)
    }

    /// Adds the programs that another set has compiled, which both sets then own.
    pub fn share(&mut self, other: &Self) {
        self.0.extend(other.0.iter().map(|(key, program)| (key.clone(), program.clone())));
    }

    pub fn count(&self) -> usize {
        self.0.len()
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
