//! `voxcarve info`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Serialize, Serializer};
use voxcarve_document::{Error, OpenRequest};
use voxcarve_io::{Header, HeaderField, HeaderText, Scan, SeriesSummary, list_series};
use voxcarve_stats::Statistics;
use voxcarve_volume::{ByteOrder, Grid, WorldAxis};

use super::series_list::series_lines;
use crate::cli::{note, print, print_json, with_progress_bar};
use crate::reading::ReadArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scan: a file, or a folder of DICOM or TIFF slices
    file: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let request = OpenRequest { options: args.read.options(), ..OpenRequest::scan(&args.file) };
    let read = with_progress_bar("Reading", |progress| request.read_scan(progress));
    if let Err(Error::File(cause)) = &read
        && let Some(series) = cause.several_series()
    {
        return print_series(series, args.json);
    }
    let file = read?;
    let series = match args.json {
        true => with_progress_bar("Reading", |progress| list_series(&args.file, progress))?,
        false => Vec::new(),
    };
    let info = Info { series, ..Info::new(&file) };
    if args.json { print_json(&info) } else { print(info) }
}

fn print_series(series: &[SeriesSummary], as_json: bool) -> Result<()> {
    if as_json {
        return print_json(&serde_json::json!({ "series": series }));
    }
    note(format_args!("there are {} series; add --series N to take one", series.len()));
    print(series_lines(series).join("\n"))
}

/// A number that is not finite becomes `null`.
#[derive(Serialize)]
struct Info<'a> {
    shape: &'a [usize],
    dtype: &'static str,
    endianness: &'static str,
    /// Each becomes a key of its own.
    #[serde(flatten, serialize_with = "serialize_fields")]
    format_fields: Vec<HeaderField>,
    affine: [[f64; 4]; 4],
    axis_codes: String,
    voxel_sizes: Vec<f64>,
    units: &'static str,
    min: Option<f64>,
    max: Option<f64>,
    mean: Option<f64>,
    nan_count: u64,
    sha256: String,
    extensions: usize,
    text: BTreeMap<Cow<'static, str>, String>,
    view_only: Option<&'a str>,
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    series: Vec<SeriesSummary>,
    #[serde(skip)]
    file: &'a Scan,
    #[serde(skip)]
    statistics: Statistics,
}

impl<'a> Info<'a> {
    fn new(file: &'a Scan) -> Self {
        let header = file.header();
        let statistics = Statistics::of(file);
        let metadata = header.metadata();
        Self {
            shape: header.shape(),
            dtype: header.format().voxel_type.name(),
            endianness: match header.format().byte_order {
                ByteOrder::Little => "little",
                ByteOrder::Big => "big",
            },
            format_fields: metadata.fields,
            affine: metadata.affine.transpose().into(),
            axis_codes: axis_codes(header.grid()),
            voxel_sizes: metadata.voxel_sizes,
            units: metadata.units,
            min: statistics.range.map(|[min, _]| min),
            max: statistics.range.map(|[_, max]| max),
            mean: statistics.mean,
            nan_count: statistics.nan_count,
            sha256: statistics.sha256.clone(),
            extensions: header.extensions().len(),
            text: texts_by_field(header),
            view_only: file.view_only_reason(),
            notes: header.notes(),
            series: Vec::new(),
            file,
            statistics,
        }
    }
}

/// A field that occurs again, as comments do, gets a line for each time.
fn texts_by_field(header: &Header) -> BTreeMap<Cow<'static, str>, String> {
    let mut texts = BTreeMap::new();
    for HeaderText { field, text, .. } in header.texts() {
        let add_line = |lines: &mut String| *lines = format!("{lines}\n{text}");
        texts.entry(field).and_modify(add_line).or_insert(text);
    }
    texts
}

fn serialize_fields<S: Serializer>(fields: &[HeaderField], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(fields.iter().map(|field| (field.name, field.value)))
}

/// Where each axis of the grid points, such as `RAS`.
fn axis_codes(grid: &Grid) -> String {
    let mut codes = ['?'; 3];
    for (world, [back, forth]) in [
        (WorldAxis::Sagittal, ['L', 'R']),
        (WorldAxis::Coronal, ['P', 'A']),
        (WorldAxis::Axial, ['I', 'S']),
    ] {
        let axis = grid.nearest_axis(world);
        codes[axis] = if grid.axes_mm()[(world as usize, axis)] < 0.0 { back } else { forth };
    }
    codes.iter().collect()
}

impl fmt::Display for Info<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows: Vec<(&str, String)> = Vec::new();
        let header = self.file.header();
        let metadata = header.metadata();
        let format = metadata.format_name;
        rows.push(("format", format!("{format}, {}, {}-endian", self.dtype, self.endianness)));
        rows.push(("size", product(self.shape)));
        let spacing = header.grid().spacing_mm().map(|mm| mm as f32);
        rows.push(("spacing", format!("{} mm", product(&spacing))));
        rows.push(("orientation", self.axis_codes.clone()));
        rows.extend(metadata.placement.iter().map(|note| (&*note.field, note.text.clone())));
        let affine_mm = header.grid().world_from_voxel();
        for (name, row) in ["affine (mm)", "", ""].into_iter().zip(affine_mm.row_iter()) {
            // Adding zero turns -0 into 0.
            rows.push((name, row.iter().map(|number| format!("{:11.4}", number + 0.0)).collect()));
        }
        let scaling = header.scaling();
        let [slope, intercept] = [scaling.slope, scaling.intercept].map(shortest);
        rows.push(("scaling", format!("slope {slope}, intercept {intercept}")));
        rows.push(("values", self.statistics.summary(self.file)));
        if self.nan_count > 0 {
            rows.push(("NaN voxels", self.nan_count.to_string()));
        }
        for (field, text) in &self.text {
            rows.extend(text.lines().map(|line| (&**field, line.to_owned())));
        }
        for extension in header.extensions() {
            let kind = extension.kind();
            let bytes = extension.bytes.len();
            let preview = extension.preview();
            rows.push(("extension", format!("{kind}, {bytes} bytes: {preview:.60}")));
        }
        rows.extend(self.view_only.map(|reason| ("view only", reason.to_owned())));
        rows.extend(self.notes.iter().map(|note| ("note", note.clone())));

        let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        let lines: Vec<_> =
            rows.iter().map(|(name, text)| format!("{name:width$}  {text}")).collect();
        out.write_str(&lines.join("\n"))
    }
}

/// The fewest digits that give a header's number back, whether it has 32 bits or 64.
fn shortest(number: f64) -> String {
    let single = number as f32;
    if f64::from(single) == number { single.to_string() } else { number.to_string() }
}

fn product(factors: &[impl ToString]) -> String {
    factors.iter().map(ToString::to_string).collect::<Vec<_>>().join(" x ")
}
