//! Which variant of the ray caster a picture needs, and which of them can be had without a wait.

use voxcarve_gl::{Gl, GlInfo};

use crate::programs::{ProgramKey, Shader, Variant};
use crate::scene::is_software;
use crate::{Compiler, Mode, Scene, ViewSettings, material};

fn ray_variant(scene: &Scene, settings: &ViewSettings) -> Variant {
    material::variant(scene, settings).define_if("HOLLOWS", !settings.hiding().hollows.is_empty())
}

pub(crate) fn projection_variant(scene: &Scene, settings: &ViewSettings) -> Variant {
    ray_variant(scene, settings)
        .define_if("MINIMUM", settings.mode == Mode::Minip)
        .define_if("AVERAGE", settings.mode == Mode::Average)
}

/// One of the four ray casters that a composite picture can use.
#[derive(Clone, Copy)]
pub(crate) struct CompositeKind {
    pub is_smooth: bool,
    pub finds_walls: bool,
}

impl CompositeKind {
    const SMOOTH: Self = Self { is_smooth: true, finds_walls: false };
    const WALLS: Self = Self { is_smooth: false, finds_walls: true };
    const SMOOTH_WALLS: Self = Self { is_smooth: true, finds_walls: true };

    pub fn variant(self, scene: &Scene, settings: &ViewSettings) -> Variant {
        let is_cut = self.finds_walls || !settings.hiding().is_empty();
        let has_faces = is_cut && !settings.is_discrete() && settings.faces.is_some();
        ray_variant(scene, settings)
            .define_if("SMOOTH", self.is_smooth)
            .define_if("SOFTWARE", scene.is_software)
            .define_if("WALLS", self.finds_walls)
            .define_if("SLICE_FACES", has_faces)
            .define_if("CONES", settings.traces_cones())
    }

    fn key(self, scene: &Scene, settings: &ViewSettings) -> ProgramKey {
        ProgramKey { shader: Shader::Composite, variant: self.variant(scene, settings) }
    }

    fn is_awaited(self, scene: &Scene, settings: &ViewSettings) -> bool {
        let is_composite = settings.window().is_none();
        is_composite && scene.programs.borrow().is_awaited(&self.key(scene, settings))
    }
}

/// The ray caster of most first pictures: those of integers, with no labels.
fn usual_first_draft(traces_cones: bool) -> ProgramKey {
    let variant = Variant::default().define("EMPTINESS").define("SKIPPING");
    ProgramKey { shader: Shader::Composite, variant: variant.define_if("CONES", traces_cones) }
}

impl Compiler {
    /// Starts on the ray caster that the first picture most likely needs, while the scan is uploaded.
    pub fn expect_first_picture(&self, gl: &Gl, has_occlusion_or_shadows: bool) {
        if GlInfo::query(gl).is_ok_and(|info| !is_software(&info)) {
            self.order(&usual_first_draft(has_occlusion_or_shadows));
        }
    }
}

fn may_show_walls(scene: &Scene, settings: &ViewSettings) -> bool {
    scene.walls.is_some() && settings.window().is_none() && !settings.is_discrete()
}

fn shows_walls(scene: &Scene, settings: &ViewSettings) -> bool {
    may_show_walls(scene, settings) && scene.walls.iter().any(|walls| !walls.bounds.is_empty())
}

/// Whether a draft with walls would have to wait for the compiler.
pub(crate) fn awaits_walls(scene: &Scene, settings: &ViewSettings) -> bool {
    shows_walls(scene, settings) && CompositeKind::WALLS.is_awaited(scene, settings)
}

/// Whether refining would have to wait for the compiler.
pub(crate) fn awaits_smoothing(scene: &Scene, settings: &ViewSettings) -> bool {
    CompositeKind::SMOOTH.is_awaited(scene, settings)
        || shows_walls(scene, settings) && CompositeKind::SMOOTH_WALLS.is_awaited(scene, settings)
}

/// Has what the first cut will need compiled before it is made. A software renderer has no cores
/// to spare for that.
pub(crate) fn order_walls(scene: &Scene, settings: &ViewSettings) {
    if !scene.is_software && may_show_walls(scene, settings) {
        for kind in [CompositeKind::WALLS, CompositeKind::SMOOTH_WALLS] {
            scene.programs.borrow().order(&kind.key(scene, settings));
        }
    }
}
