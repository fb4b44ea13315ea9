//! `voxcarve compare`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use voxcarve_document::{Error, OpenedLabels, label_values};
use voxcarve_io::LabelPair;
use voxcarve_stats::{LabelComparison, compare_labels, comparison_csv};

use super::label_table::aligned;
use crate::cli::{LabelFitArg, note, print, print_json, readable, with_progress_bar};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The label file to judge
    labels: PathBuf,
    /// The label file to judge it by, which also takes the scan's part in placing it
    reference: PathBuf,
    #[command(flatten)]
    label_fit: LabelFitArg,
    /// Print JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let open =
        |path| with_progress_bar("Opening", |progress| OpenedLabels::read_alone(path, progress));
    let labels = open(&args.labels)?;
    let reference = open(&args.reference)?;
    labels.notes().into_iter().chain(reference.notes()).for_each(note);
    let mut names = BTreeMap::new();
    for opened in [&reference, &labels] {
        names.extend(opened.given_names());
        if let Some(Err(error)) = &opened.names_file {
            note(format_args!("the labels' names were not read: {error}"));
        }
    }
    let pair = LabelPair::place(
        &labels.file,
        label_values(&labels.layer),
        reference.file.header(),
        label_values(&reference.layer),
        args.label_fit.fit(),
    );
    let pair = pair
        .map_err(Error::from)
        .with_context(|| format!("with {} as the scan", args.reference.display()))?;
    for text in &pair.notes {
        note(format_args!("{}: {text}", args.labels.display()));
    }
    let rows = with_progress_bar("Comparing", |progress| {
        compare_labels(&pair.grid, &pair.placed, &pair.fixed, progress)
    })?;
    let name = |label| names.get(&label).cloned();
    if args.json {
        print_json(&rows)
    } else if args.csv {
        print(comparison_csv(&rows, name).trim_end())
    } else {
        let headings = ["label", "Dice", "Hausdorff mm", "95% mm", "mL", "reference mL"];
        print(aligned(headings, rows.iter().map(|row| (cells(row), name(row.label)))))
    }
}

fn cells(row: &LabelComparison) -> [String; 6] {
    let distance = |mm: Option<f64>| mm.map_or("-".into(), readable);
    [
        row.label.to_string(),
        format!("{:.4}", row.dice),
        distance(row.hausdorff_mm),
        distance(row.hausdorff_95_mm),
        readable(row.ml),
        readable(row.reference_ml),
    ]
}
