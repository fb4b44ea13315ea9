//! The options that lay other volumes over the scan. Each belongs to the `--overlay` before it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{ArgMatches, Command, FromArgMatches};
use voxcarve_canvas::{OverlayWithProfile, Overlays};
use voxcarve_document::{Document, OpenedVolume};
use voxcarve_raycast::{ColourMap, OverlayStyle, Sampling};

use super::look::one_of;
use super::numbers::parse_array;
use crate::cli::{Usage, note, with_progress_bar};

// The flags as clap gathers them, which is without their order.
#[derive(clap::Args)]
#[command(next_help_heading = "Overlays (each option belongs to the --overlay before it)")]
struct Flags {
    /// A volume to draw over the scan, on any grid; can be repeated, and the last lies on top
    #[arg(long, value_name = "FILE")]
    overlay: Vec<PathBuf>,
    /// The values at the two ends of its colour map. It is clear below MIN [default: chosen from its values]
    #[arg(long, value_name = "MIN,MAX", allow_hyphen_values = true, value_parser = parse_range)]
    overlay_range: Vec<[f64; 2]>,
    /// Its colours; `numbers` gives each value a colour of its own, as for an atlas
    #[arg(long, value_name = "NAME", alias = "overlay-color-map", value_parser = colours_parser())]
    overlay_colour_map: Vec<Colours>,
    /// Also show the values from -MIN down to -MAX, in these colours [default: blue-cyan for a signed map with no --overlay-range]
    #[arg(long, value_name = "NAME", value_parser = one_of(ColourMap::ALL, ColourMap::name))]
    overlay_negative: Vec<ColourMap>,
    /// From 0 to 1 [default: 1 for a statistical map, and otherwise 0.5]
    #[arg(long, value_name = "FRACTION", allow_negative_numbers = true, value_parser = parse_fraction)]
    overlay_opacity: Vec<f32>,
    /// How much of it shows through the scan's surface in 3D, from 0 to 1 [default: 1]
    #[arg(long, value_name = "FRACTION", allow_negative_numbers = true, value_parser = parse_fraction)]
    overlay_show_through: Vec<f32>,
    /// Whether its values blend between voxels [default: chosen from its values]
    #[arg(long, value_name = "HOW", value_parser = sampling_parser())]
    overlay_sampling: Vec<Sampling>,
    /// Its frame, if it is 4D, counted from 0 [default: 0]
    #[arg(long, value_name = "N")]
    overlay_frame: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Colours {
    Map(ColourMap),
    Numbers,
}

/// One overlay, and what was said of it.
#[derive(Default)]
struct OverlayRequest {
    file: PathBuf,
    range: Option<[f64; 2]>,
    colours: Option<Colours>,
    negative: Option<ColourMap>,
    opacity: Option<f32>,
    show_through: Option<f32>,
    sampling: Option<Sampling>,
    frame: Option<usize>,
}

pub(super) struct OverlayArgs(Vec<OverlayRequest>);

impl OverlayArgs {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|request| request.file.as_path())
    }

    pub fn read(&self) -> Result<ReadOverlays<'_>> {
        let read = |request: &OverlayRequest| {
            let opened = with_progress_bar("Opening", |progress| {
                OpenedVolume::read(&request.file, request.frame.unwrap_or(0), progress)
            })?;
            opened.notes.iter().for_each(note);
            Ok(OverlayWithProfile::new(opened))
        };
        Ok(ReadOverlays {
            requests: &self.0,
            volumes: self.0.iter().map(read).collect::<Result<_>>()?,
        })
    }

    /// Hands each value of a flag to the overlay that it follows.
    fn assign<T>(
        &mut self,
        matches: &ArgMatches,
        id: &str,
        values: Vec<T>,
        field: fn(&mut OverlayRequest) -> &mut Option<T>,
    ) -> Result<(), clap::Error> {
        let places = |id| matches.indices_of(id).into_iter().flatten();
        let flag = id.replace('_', "-");
        let refusal = |text| Err(clap::Error::raw(ErrorKind::ArgumentConflict, text));
        for (place, value) in places(id).zip(values) {
            let Some(owner) =
                places("overlay").take_while(|&file| file < place).count().checked_sub(1)
            else {
                return refusal(format!("--{flag} must come after the --overlay that it is for"));
            };
            let request = &mut self.0[owner];
            if field(request).replace(value).is_some() {
                return refusal(format!("--{flag} is given twice for {}", request.file.display()));
            }
        }
        Ok(())
    }
}

/// The options with their files read.
pub(super) struct ReadOverlays<'args> {
    requests: &'args [OverlayRequest],
    volumes: Vec<OverlayWithProfile>,
}

impl ReadOverlays<'_> {
    pub fn add_to(self, document: &mut Document) -> Result<Overlays> {
        let mut overlays = Overlays::default();
        for (request, volume) in self.requests.iter().zip(self.volumes) {
            let id = overlays.add(document, volume)?;
            let automatic = overlays.get(id).map(|overlay| overlay.style).unwrap_or_default();
            overlays.set_style(id, request.style(automatic)?)?;
        }
        Ok(overlays)
    }
}

impl OverlayRequest {
    fn style(&self, mut style: OverlayStyle) -> Result<OverlayStyle, Usage> {
        if let Some(range) = self.range {
            style.range = range;
            style.negative_colour_map = None;
        }
        match self.colours {
            Some(Colours::Map(map)) => {
                style.colour_map = map;
                style.colours_by_number = false;
            }
            Some(Colours::Numbers) => style.colours_by_number = true,
            None => {}
        }
        style.negative_colour_map = self.negative.or(style.negative_colour_map);
        style.opacity = self.opacity.unwrap_or(style.opacity);
        style.show_through = self.show_through.unwrap_or(style.show_through);
        style.sampling = self.sampling.unwrap_or(style.sampling);
        if self.negative.is_some() && style.negative_colours().is_none() {
            return Err(Usage(format!(
                "--overlay-negative mirrors a range that starts at 0 or above, but that of {} \
                 starts at {}",
                self.file.display(),
                style.range[0]
            )));
        }
        Ok(style)
    }
}

impl FromArgMatches for OverlayArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let flags = Flags::from_arg_matches(matches)?;
        let request = |file| OverlayRequest { file, ..OverlayRequest::default() };
        let mut all = Self(flags.overlay.into_iter().map(request).collect());
        all.assign(matches, "overlay_range", flags.overlay_range, |of| &mut of.range)?;
        all.assign(matches, "overlay_colour_map", flags.overlay_colour_map, |of| &mut of.colours)?;
        all.assign(matches, "overlay_negative", flags.overlay_negative, |of| &mut of.negative)?;
        all.assign(matches, "overlay_opacity", flags.overlay_opacity, |of| &mut of.opacity)?;
        all.assign(matches, "overlay_show_through", flags.overlay_show_through, |of| {
            &mut of.show_through
        })?;
        all.assign(matches, "overlay_sampling", flags.overlay_sampling, |of| &mut of.sampling)?;
        all.assign(matches, "overlay_frame", flags.overlay_frame, |of| &mut of.frame)?;
        Ok(all)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl clap::Args for OverlayArgs {
    fn augment_args(command: Command) -> Command {
        Flags::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Flags::augment_args_for_update(command)
    }
}

fn parse_range(text: &str) -> Result<[f64; 2], &'static str> {
    let range = parse_array(text).filter(|[least, greatest]| least <= greatest);
    range.ok_or("give two values, the lesser first, such as 3.1,8")
}

fn parse_fraction(text: &str) -> Result<f32, &'static str> {
    let fraction = text.parse().ok().filter(|fraction| (0.0..=1.0).contains(fraction));
    fraction.ok_or("give a number from 0 to 1")
}

fn colours_parser() -> impl TypedValueParser<Value = Colours> {
    let names = ColourMap::ALL.iter().map(|map| map.name()).chain(["numbers"]);
    PossibleValuesParser::new(names).map(|name| name.parse().map_or(Colours::Numbers, Colours::Map))
}

fn sampling_parser() -> impl TypedValueParser<Value = Sampling> {
    PossibleValuesParser::new(["linear", "nearest"])
        .map(|name| if name == "linear" { Sampling::Linear } else { Sampling::Nearest })
}
