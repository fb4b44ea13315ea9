use serde::{Deserialize, Serialize};
use voxcarve_gl::Pass;

use crate::error::{require, require_colour, require_within};
use crate::json::{self, Version};
use crate::named::named;
use crate::{
    Camera, ClipPlane, ColourMap, CropBox, CutOut, FaceStyle, Hiding, Result, ScanProfile,
    TransferFunction, Window,
};

/// What a ray makes of the values that it passes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// Translucent tissue, coloured by the transfer function.
    #[default]
    Composite,
    /// The greatest value.
    Mip,
    /// The least value.
    Minip,
    /// The mean value.
    Average,
    /// The surface where values first reach a level.
    Iso,
}

named!(Mode, "mode",
    Composite => "composite", Mip => "mip", Minip => "minip", Average => "average", Iso => "iso",
);

impl Mode {
    /// The name for a menu.
    pub fn title(self) -> &'static str {
        match self {
            Self::Composite => "Composite",
            Self::Mip => "Maximum intensity",
            Self::Minip => "Minimum intensity",
            Self::Average => "Average",
            Self::Iso => "Isosurface",
        }
    }
}

/// The surface of [`Mode::Iso`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct IsoSurface {
    /// Values from this up are solid.
    pub level: f64,
    /// Red, green and blue, from 0 to 1.
    pub colour: [f32; 3],
}

/// The look of the three projection modes, whose results differ too much to share a window.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Projection {
    /// The window of [`Mode::Mip`].
    pub mip: Window,
    /// The window of [`Mode::Minip`].
    pub minip: Window,
    /// The window of [`Mode::Average`].
    pub average: Window,
    /// The colours of all three.
    pub colour_map: ColourMap,
}

impl Projection {
    pub(crate) fn new(mip: Window, minip: Window, average: Window) -> Self {
        Self { mip, minip, average, colour_map: ColourMap::Grey }
    }

    /// The window of a mode, if that is a projection.
    pub fn window(mut self, mode: Mode) -> Option<Window> {
        self.window_mut(mode).copied()
    }

    fn window_mut(&mut self, mode: Mode) -> Option<&mut Window> {
        match mode {
            Mode::Mip => Some(&mut self.mip),
            Mode::Minip => Some(&mut self.minip),
            Mode::Average => Some(&mut self.average),
            Mode::Composite | Mode::Iso => None,
        }
    }
}

/// The light of the composite and isosurface modes, which moves with the camera.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Lighting {
    /// Whether a surface's slope changes its brightness.
    pub shading: bool,
    /// The strength of light from all around.
    pub ambient: f32,
    /// The strength of light from [`Self::direction`].
    pub diffuse: f32,
    /// The strength of highlights.
    pub specular: f32,
    /// How tight highlights are.
    pub shininess: f32,
    /// The way to the light: to the picture's right, to its top, and towards the eye.
    pub direction: [f32; 3],
    /// Whether hollows get less ambient light.
    pub occlusion: bool,
    /// Whether the volume casts soft shadows.
    pub shadows: bool,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            shading: true,
            ambient: 0.48,
            diffuse: 0.58,
            specular: 0.16,
            shininess: 36.0,
            direction: [-0.45, 0.55, 0.7],
            occlusion: true,
            shadows: true,
        }
    }
}

impl Lighting {
    /// Gives a pass the inputs of `lighting.glsl`, but for what cones are traced through.
    pub(crate) fn bind(&self, pass: &Pass) {
        pass.set("shading", self.shading)
            .set("phong", [self.ambient, self.diffuse, self.specular, self.shininess])
            .set("towards_light", self.towards_light())
            .set("occlusion", self.occlusion)
            .set("shadows", self.shadows);
    }

    fn towards_light(&self) -> [f32; 3] {
        nalgebra::Vector3::from(self.direction).normalize().into()
    }

    fn validate(&self) -> Result<()> {
        require_within("ambient", self.ambient, 0.0..=10.0)?;
        require_within("diffuse", self.diffuse, 0.0..=10.0)?;
        require_within("specular", self.specular, 0.0..=10.0)?;
        require_within("shininess", self.shininess, 0.0..=1000.0)?;
        let is_aimed = self.towards_light().iter().all(|part| part.is_finite());
        require(is_aimed, "direction", "must be finite and not zero")
    }
}

/// Everything that decides a 3D picture of a scene, and the contents of a saved view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ViewSettings {
    version: Version,
    /// Where the picture is taken from.
    pub camera: Camera,
    /// How rays are turned into colours. Each mode has its own look below.
    pub mode: Mode,
    /// The look of [`Mode::Composite`].
    pub transfer: TransferFunction,
    /// The look of [`Mode::Iso`].
    pub iso: IsoSurface,
    /// The look of the other modes.
    pub projection: Projection,
    /// A plane that hides one side.
    pub clip: Option<ClipPlane>,
    /// A box that hides what is outside or inside.
    pub crop: Option<CropBox>,
    /// A corner or a wedge that is hidden.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut_out: Option<CutOut>,
    /// The slices' look, if cut faces take it. Otherwise they take the mode's own colours.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub faces: Option<FaceStyle>,
    /// The light.
    #[serde(default)]
    pub lighting: Lighting,
    /// Red, green, blue and opacity, from 0 to 1.
    pub background: [f32; 4],
    /// The distance between samples, from 0.05 to 4.
    pub step_voxels: f64,
}

impl ViewSettings {
    /// The first picture of a scan.
    pub fn automatic(profile: &ScanProfile) -> Self {
        Self {
            version: Version,
            camera: Camera::framing(profile.grid(), profile.first_view()),
            mode: Mode::Composite,
            transfer: profile.preset().transfer(profile),
            iso: IsoSurface { level: profile.iso_level(), colour: [0.93, 0.88, 0.78] },
            projection: profile.projection(),
            clip: None,
            crop: None,
            cut_out: None,
            faces: None,
            lighting: Lighting::default(),
            background: [0.0, 0.0, 0.0, 1.0],
            step_voxels: 0.5,
        }
    }

    /// Reads a saved view.
    pub fn from_json(text: &str) -> Result<Self> {
        json::read(text, Self::validate)
    }

    /// The text of a saved view.
    pub fn to_json(&self) -> String {
        json::write(self)
    }

    /// As [`Self::window`], to change it.
    pub fn window_mut(&mut self) -> Option<&mut Window> {
        self.projection.window_mut(self.mode)
    }

    /// Moves the current mode's transfer function, level or window to higher values.
    pub fn shift_values(&mut self, by: f64) {
        if let Some(window) = self.window_mut() {
            window.level += by;
        } else if self.mode == Mode::Iso {
            self.iso.level += by;
        } else {
            self.transfer.shift(by);
        }
    }

    /// The window of the current mode, if it has one.
    pub fn window(&self) -> Option<Window> {
        self.projection.window(self.mode)
    }

    /// What the clip plane, the box and the cut-out hide.
    pub fn hiding(&self) -> Hiding {
        Hiding::of(self)
    }

    /// Whether each value is drawn as a surface of its own.
    pub(crate) fn is_discrete(&self) -> bool {
        self.mode == Mode::Composite && self.transfer.discrete
    }

    /// Whether the picture has occlusion or shadows.
    pub(crate) fn traces_cones(&self) -> bool {
        self.window().is_none() && (self.lighting.occlusion || self.lighting.shadows)
    }

    /// Fails if a number is out of range.
    pub fn validate(&self) -> Result<()> {
        let Projection { mip, minip, average, .. } = self.projection;
        self.camera.validate()?;
        self.transfer.validate()?;
        self.lighting.validate()?;
        mip.validate("mip")?;
        minip.validate("minip")?;
        average.validate("average")?;
        self.clip.iter().try_for_each(ClipPlane::validate)?;
        self.crop.iter().try_for_each(CropBox::validate)?;
        self.cut_out.iter().try_for_each(CutOut::validate)?;
        self.faces.iter().try_for_each(FaceStyle::validate)?;
        require(self.iso.level.is_finite(), "iso", "needs a finite level")?;
        require_colour("iso", &self.iso.colour)?;
        require_colour("background", &self.background)?;
        require_within("step_voxels", self.step_voxels, 0.05..=4.0)
    }
}
