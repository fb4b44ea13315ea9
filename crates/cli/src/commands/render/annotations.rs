//! The options for what is drawn over and around the views.

use voxcarve_canvas::Measurement;
use voxcarve_canvas::figure::{Annotations, Content, FigureRequest, TEXT_PERCENTS};

use super::numbers::parse_array;

#[derive(clap::Args)]
#[command(next_help_heading = "Annotations")]
pub(super) struct AnnotationArgs {
    /// Add letters, a scale bar, a colour bar and the slices' positions
    #[arg(long)]
    annotate: bool,
    /// Mark the sides of the patient: L, R, A, P, S and I
    #[arg(long)]
    letters: bool,
    /// Add a bar of a round length; under perspective it holds at the depth of the scan's centre
    #[arg(long)]
    scale_bar: bool,
    /// Add a bar that shows the window and colour map, or the transfer function, and one for each overlay
    #[arg(long, alias = "color-bar")]
    colour_bar: bool,
    /// Write where each slice lies
    #[arg(long, requires = "slices")]
    positions: bool,
    /// Draw the line between two points (RAS+ millimetres) with its length; can be repeated
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", allow_hyphen_values = true, value_parser = parse_measurement)]
    measure: Vec<Measurement>,
    /// The size of text, against the one that suits the picture
    #[arg(long, value_name = "PERCENT", default_value_t = 100, value_parser = parse_text_size)]
    text_size: u32,
    /// black, white, transparent or a colour such as '#203040' [default: black, or the saved view's]
    #[arg(long, value_name = "COLOUR", value_parser = parse_background)]
    background: Option<[f32; 4]>,
}

impl AnnotationArgs {
    pub fn request(&self, content: Content, size: [u32; 2]) -> FigureRequest {
        FigureRequest {
            content,
            size,
            background: self.background,
            annotations: Annotations {
                letters: self.annotate || self.letters,
                scale_bar: self.annotate || self.scale_bar,
                colour_bar: self.annotate || self.colour_bar,
                positions: self.annotate || self.positions,
            },
            measurements: self.measure.clone(),
            text_percent: self.text_size,
        }
    }
}

fn parse_measurement(text: &str) -> Result<Measurement, &'static str> {
    let [x0, y0, z0, x1, y1, z1] =
        parse_array(text).ok_or("give the two ends as six numbers, such as -20,0,10,20,0,10")?;
    Ok(Measurement::line([x0, y0, z0], [x1, y1, z1]))
}

fn parse_text_size(text: &str) -> Result<u32, String> {
    let percent = text.trim_end_matches('%').parse().ok();
    let (least, greatest) = TEXT_PERCENTS.into_inner();
    percent
        .filter(|percent| TEXT_PERCENTS.contains(percent))
        .ok_or(format!("give a whole percentage from {least} to {greatest}"))
}

fn parse_background(text: &str) -> Result<[f32; 4], &'static str> {
    let digits = match text.to_ascii_lowercase().as_str() {
        "transparent" => return Ok([0.0; 4]),
        "black" => "000000",
        "white" => "ffffff",
        _ => text.strip_prefix('#').unwrap_or(text),
    };
    let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let number = u32::from_str_radix(digits, 16).ok().filter(|_| is_hex);
    let number = number.ok_or("give black, white, transparent or a colour such as '#203040'")?;
    let [_, red, green, blue] = number.to_be_bytes();
    Ok([red, green, blue, u8::MAX].map(|byte| f32::from(byte) / 255.0))
}
