//! The options that turn values into colours on slices, cut faces and projections.

use clap::ValueEnum;
use voxcarve_canvas::figure::Content;
use voxcarve_raycast::{
    ColourMap, FaceStyle, Sampling, ScanProfile, SliceStyle, ViewSettings, Window,
};

use super::look::one_of;
use super::numbers::parse_array;
use crate::cli::Usage;

#[derive(clap::Args)]
#[command(next_help_heading = "Colours")]
pub(super) struct ColourArgs {
    /// The values at the two ends of the colour map, or a CT window: soft-tissue, brain, liver, vessels, bone or lung [default: chosen from the scan]
    #[arg(long, value_name = "MIN,MAX|NAME", allow_hyphen_values = true, value_parser = parse_window)]
    window: Option<Window>,
    /// The colours of the window [default: grey]
    #[arg(long, value_name = "NAME", alias = "color-map", value_parser = one_of(ColourMap::ALL, ColourMap::name))]
    colour_map: Option<ColourMap>,
    /// Show each voxel of a slice as a square, and not blended with the next
    #[arg(long, requires = "slices")]
    nearest: bool,
    /// How the faces that cuts leave in the 3D view look [default: as the automatic or saved view has them]
    #[arg(long)]
    faces: Option<Faces>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Faces {
    /// With the slices' window and colour map
    Slices,
    /// With the 3D view's own colours
    Tissue,
}

impl ColourArgs {
    fn sets_colours(&self) -> bool {
        self.window.is_some() || self.colour_map.is_some()
    }

    pub fn slice_style(&self, profile: &ScanProfile) -> SliceStyle {
        let mut style = profile.slice_style();
        style.window = self.window.unwrap_or(style.window);
        style.colour_map = self.colour_map.unwrap_or(style.colour_map);
        // An atlas's colours would leave the two options with no effect.
        style.colours_by_number &= !self.sets_colours();
        if self.nearest {
            style.sampling = Sampling::Nearest;
        }
        style
    }

    /// Sets the faces and, in a figure with no slices, the window and colours of a projection.
    pub fn apply_to_volume(
        &self,
        settings: &mut ViewSettings,
        slice_style: &SliceStyle,
        content: Content,
    ) -> Result<(), Usage> {
        match self.faces {
            Some(Faces::Slices) => settings.faces = Some(FaceStyle::like(slice_style)),
            Some(Faces::Tissue) => settings.faces = None,
            None => {}
        }
        if content.has_slices() || !self.sets_colours() {
            return Ok(());
        }
        if let Some(window) = settings.window_mut() {
            *window = self.window.unwrap_or(*window);
            let projection = &mut settings.projection;
            projection.colour_map = self.colour_map.unwrap_or(projection.colour_map);
        } else if self.faces != Some(Faces::Slices) {
            let text = "--window and --colour-map need slices, --faces slices, or the mode mip, \
                        minip or average; --preset colours the composite mode";
            return Err(Usage(text.into()));
        }
        Ok(())
    }
}

fn parse_window(text: &str) -> Result<Window, String> {
    let flag_name = |title: &str| title.to_lowercase().replace(' ', "-");
    let mut presets = Window::CT_PRESETS.iter();
    if let Some(&(_, window)) = presets.find(|(title, _)| flag_name(title) == flag_name(text)) {
        return Ok(window);
    }
    match parse_array(text) {
        Some([least, greatest]) if least < greatest => Ok(Window::between(least, greatest)),
        _ => {
            let names: Vec<_> =
                Window::CT_PRESETS.iter().map(|(title, _)| flag_name(title)).collect();
            let names = names.join(", ");
            Err(format!("give a value and a greater one, such as -160,240, or one of {names}"))
        }
    }
}
