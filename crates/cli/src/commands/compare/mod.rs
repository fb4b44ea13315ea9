//! `voxcarve compare`.

mod pairing;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use voxcarve_document::{Error, OpenedLabels, label_values};
use voxcarve_io::LabelPair;
use voxcarve_stats::{
    ComparisonRow, LabelComparison, compare_labels, comparison_csv, comparison_rows,
};
use voxcarve_volume::try_zeros;

use self::pairing::{LayerPair, pair_segments};
use super::label_file::{names_of, note_unread_names, open_layers};
use super::label_table::aligned;
use crate::cli::{LabelFitArg, note, print, print_json, readable, with_progress_bar};
use crate::reading::VoxelSizeArg;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The label file to judge
    labels: PathBuf,
    /// The label file to judge it by, which also takes the scan's part in placing it
    reference: PathBuf,
    #[command(flatten)]
    label_fit: LabelFitArg,
    #[command(flatten)]
    voxel_size: VoxelSizeArg,
    /// Print JSON
    #[arg(long, conflicts_with = "csv")]
    json: bool,
    /// Print CSV
    #[arg(long)]
    csv: bool,
}

#[derive(serde::Serialize)]
struct JsonRow {
    label: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    layer: Option<usize>,
    #[serde(flatten)]
    figures: LabelComparison,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let labels = open_layers(&args.labels, args.voxel_size.options())?;
    let reference = open_layers(&args.reference, args.voxel_size.options())?;
    note_unread_names(&reference[0]);
    note_unread_names(&labels[0]);
    let has_layers = labels.len() > 1 || reference.len() > 1;
    let mut rows = Vec::new();
    let mut notes = Vec::new();
    for (layers, numbers) in pair_segments(&present_in(&labels), &present_in(&reference)) {
        let compared = compare_layers(&args, &labels, &reference, layers, &mut notes)?;
        let wanted = compared.into_iter().filter(|row| numbers.contains(&row.label));
        let layer = layers.own.or(layers.reference).filter(|_| has_layers);
        rows.extend(wanted.map(|row| ComparisonRow { layer, ..row }));
    }
    rows.sort_by_key(|row| (row.layer, row.label));
    for text in notes {
        note(format_args!("{}: {text}", args.labels.display()));
    }
    if args.json {
        let unnamed = |row: ComparisonRow| JsonRow {
            label: row.label,
            layer: row.layer,
            figures: row.figures,
        };
        print_json(&Vec::from_iter(rows.into_iter().map(unnamed)))
    } else if args.csv {
        print(comparison_csv(&rows).trim_end())
    } else {
        print(aligned(["Dice", "Hausdorff mm", "95% mm", "mL", "reference mL"], &rows, cells))
    }
}

fn present_in(layers: &[OpenedLabels]) -> Vec<BTreeSet<u32>> {
    let numbers = |layer: &OpenedLabels| {
        layer.present.iter().map(|&code| layer.numbers().number(code)).collect()
    };
    layers.iter().map(numbers).collect()
}

/// Compares one pair of layers. A layer that a file lacks counts as empty. Notes on how the layers
/// were placed are added to `notes`, without repeats.
fn compare_layers(
    args: &Args,
    labels: &[OpenedLabels],
    reference: &[OpenedLabels],
    layers: LayerPair,
    notes: &mut Vec<String>,
) -> Result<Vec<ComparisonRow>> {
    let own = &labels[layers.own.unwrap_or(0)];
    let other = &reference[layers.reference.unwrap_or(0)];
    let mut own_voxels = label_values(&own.layer);
    let mut other_voxels = label_values(&other.layer);
    let mut names = names_of(other);
    let empty;
    if layers.own.is_none() {
        empty = try_zeros(own_voxels.len())?;
        own_voxels = &empty;
    } else if layers.reference.is_none() {
        empty = try_zeros(other_voxels.len())?;
        other_voxels = &empty;
        names = names_of(own);
    } else {
        names.extend(names_of(own));
    }
    let header = other.file.header();
    let fit = args.label_fit.fit();
    let pair =
        LabelPair::place_on(&own.file, own_voxels, header, other_voxels, other.numbers(), fit);
    let pair = pair
        .map_err(Error::from)
        .with_context(|| format!("with {} as the scan", args.reference.display()))?;
    for text in &pair.notes {
        if !notes.contains(text) {
            notes.push(text.clone());
        }
    }
    let compared = with_progress_bar("Comparing", |progress| {
        compare_labels(&pair.grid, &pair.placed, &pair.fixed, progress)
    })?;
    let name = |number| names.get(&number).cloned();
    Ok(comparison_rows(&compared, |code| pair.numbers.number(code), name))
}

fn cells(row: &LabelComparison) -> [String; 5] {
    let distance = |mm: Option<f64>| mm.map_or("-".into(), readable);
    [
        format!("{:.4}", row.dice),
        distance(row.hausdorff_mm),
        distance(row.hausdorff_95_mm),
        readable(row.ml),
        readable(row.reference_ml),
    ]
}
