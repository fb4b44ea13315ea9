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

/// Programs, each compiled when it is first asked for.
#[derive(Debug, Default)]
pub(crate) struct Programs {
    /// Each program, and whether it has been used.
    started: HashMap<(Shader, Variant), (Rc<ComputeProgram>, bool)>,
    used: usize,
}

impl Programs {
    /// Has a program compile in the background, and says whether it is done.
    pub fn request(&mut self, gl: &Gl, shader: Shader, variant: Variant) -> Result<bool> {
        let (program, used) = self.entry(gl, shader, variant)?;
        Ok(*used || program.is_ready())
    }

    pub fn get(&mut self, gl: &Gl, shader: Shader, variant: Variant) -> Result<Rc<ComputeProgram>> {
        let (program, used) = self.entry(gl, shader, variant)?;
        let program = program.clone();
        if !*used {
            program.wait()?;
            *used = true;
            self.used += 1;
        }
        Ok(program)
    }

    /// How many have been used.
    pub fn used(&self) -> usize {
        self.used
    }

    fn entry(
        &mut self,
        gl: &Gl,
        shader: Shader,
        variant: Variant,
    ) -> Result<&mut (Rc<ComputeProgram>, bool)> {
        Ok(match self.started.entry((shader, variant)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let program = ComputeProgram::start(gl, &assemble(shader, &new.key().1))?;
                new.insert((Rc::new(program), false))
            }
        })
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
