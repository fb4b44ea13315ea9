use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use voxcarve_gl::{ComputeProgram, Gl};

use crate::{Result, blockers, cells, material, skip_field};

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

/// The names that are defined for one variant of a shader.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Variant(Vec<&'static str>);

impl Variant {
    pub fn with(mut self, name: &'static str, defined: bool) -> Self {
        self.0.extend(defined.then_some(name));
        self
    }
}

/// Programs, each compiled when it is first needed.
#[derive(Debug, Default)]
pub(crate) struct Programs(HashMap<(Shader, Variant), Rc<ComputeProgram>>);

impl Programs {
    pub fn get(&mut self, gl: &Gl, shader: Shader, variant: Variant) -> Result<Rc<ComputeProgram>> {
        Ok(match self.0.entry((shader, variant)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let program = ComputeProgram::new(gl, &assemble(shader, &new.key().1))?;
                new.insert(Rc::new(program)).clone()
            }
        })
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
    ];
    let definitions = constants.into_iter().chain(variant.0.iter().map(|&name| (name, 1)));
    let definitions: String =
        definitions.map(|(name, value)| format!("#define {name} {value}\n")).collect();
    format!("#version 430 core\n{definitions}{}", shader.source())
}
