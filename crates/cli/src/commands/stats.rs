//! `voxcarve stats`.

use std::path::PathBuf;

use anyhow::Result;
use voxcarve_document::OpenRequest;
use voxcarve_io::LabelDescriptions;
use voxcarve_stats::{SizeAndValues, StatsRow, frame_label_stats, label_stats_csv, stats_rows};

use super::label_file::{names_of, note_unread_names};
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
    /// A table that names the labels, in place of NAME.names.txt beside them: ITK-SNAP's,
    /// FreeSurfer's, 3D Slicer's, MRtrix's, FSL's or BIDS
    #[arg(long, value_name = "FILE")]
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
    let table = args.label_table.map(LabelDescriptions::open).transpose()?;
    let request = OpenRequest {
        scan: Some(args.file),
        options: args.read.options(),
        labels: Some(args.labels),
        label_fit: args.label_fit.fit(),
        frame: args.frame.or_first(),
    };
    let opened = with_progress_bar("Measuring", |progress| request.read_to_measure(progress))?;
    opened.notes().into_iter().for_each(note);
    let mut labels = opened.labels;
    if table.is_some() {
        labels.names_file = None;
    } else if args.json {
        note_unread_names(&labels);
    } else if let Some(unread) = labels.names_file.take_if(|beside| beside.is_err()) {
        unread?;
    }
    let frames = opened.scan.frame_count();
    if frames > 1 && args.frame.frame.is_none() {
        note(format_args!("measured frame 0 of {frames}; --frame chooses another"));
    }
    let layers = labels.into_layers();
    let mut rows = Vec::new();
    for (index, labels) in layers.iter().enumerate() {
        let own_names = names_of(labels);
        let name = |number| {
            let in_table = table.as_ref().and_then(|it| it.labels.get(&number)?.name.as_ref());
            in_table.or(own_names.get(&number)).cloned()
        };
        let stats = frame_label_stats(&opened.scan, request.frame, &labels.layer)?;
        let of_layer = stats_rows(&stats, |code| labels.numbers().number(code), name);
        let layer = (layers.len() > 1).then_some(index);
        rows.extend(of_layer.into_iter().map(|row| StatsRow { layer, ..row }));
    }
    if args.json {
        print_json(&rows)
    } else if args.csv {
        print(label_stats_csv(&rows).trim_end())
    } else {
        print(aligned(["voxels", "mL", "mean", "std", "min", "max"], &rows, cells))
    }
}

fn cells(row: &SizeAndValues) -> [String; 6] {
    let [ml, mean, std, min, max] = [Some(row.ml), row.mean, row.std, row.min, row.max]
        .map(|value| value.map_or("-".into(), readable));
    [row.voxels.to_string(), ml, mean, std, min, max]
}
