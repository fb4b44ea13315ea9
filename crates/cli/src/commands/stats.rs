//! `voxcarve stats`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use voxcarve_document::{OpenRequest, label_values};
use voxcarve_io::LabelTable;
use voxcarve_stats::{LabelStats, label_stats, label_stats_csv};

use super::label_table::aligned;
use crate::cli::{FrameArg, LabelFitArg, note, print, print_json, readable, with_progress_bar};
use crate::reading::ReadArgs;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The scan
    file: PathBuf,
    #[command(flatten)]
    read: ReadArgs,
    /// The label file
    #[arg(long, value_name = "FILE")]
    labels: PathBuf,
    #[command(flatten)]
    label_fit: LabelFitArg,
    /// An ITK-SNAP label description file that names the labels, in place of NAME.names.txt beside them
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    label_table: Option<PathBuf>,
    /// Print JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
    #[command(flatten)]
    frame: FrameArg,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let table = args.label_table.map(LabelTable::open).transpose()?;
    let request = OpenRequest {
        scan: Some(args.file),
        options: args.read.options(),
        labels: Some(args.labels),
        label_fit: args.label_fit.fit(),
        frame: args.frame.or_first(),
    };
    let opened = with_progress_bar("Measuring", |progress| request.read(progress))?;
    opened.notes().into_iter().for_each(note);
    let labels = opened.labels.context("the labels were not opened")?;
    let table = match (table, labels.names_file) {
        (Some(given), _) => given,
        (None, Some(beside)) if !args.json => beside?,
        (None, _) => LabelTable::default(),
    };
    let rows = label_stats(&opened.volume, label_values(&labels.layer))?;
    let frames = opened.scan.frame_count();
    if frames > 1 && args.frame.frame.is_none() {
        note(format_args!("measured frame 0 of {frames}; --frame chooses another"));
    }
    let mut names = labels.file.names();
    names.extend(table.labels.into_iter().map(|(label, style)| (label, style.name)));
    let name = |label| names.get(&label).cloned();
    if args.json {
        print_json(&rows)
    } else if args.csv {
        print(label_stats_csv(&rows, name).trim_end())
    } else {
        let headings = ["label", "voxels", "mL", "mean", "std", "min", "max"];
        print(aligned(headings, rows.iter().map(|row| (cells(row), name(row.label)))))
    }
}

fn cells(row: &LabelStats) -> [String; 7] {
    let [ml, mean, std, min, max] = [Some(row.ml), row.mean, row.std, row.min, row.max]
        .map(|value| value.map_or("-".into(), readable));
    [row.label.to_string(), row.voxels.to_string(), ml, mean, std, min, max]
}
