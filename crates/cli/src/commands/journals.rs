//! `voxcarve journals`.

use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, ensure};
use indicatif::{DecimalBytes, HumanDuration};
use serde::Serialize;
use voxcarve_document::{Abandoned, abandoned_journals};
use voxcarve_viewer::settings::Places;

use crate::cli::{print, print_json};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Delete these journals, or with no ID all that are listed; their work is lost
    #[arg(long, value_name = "ID", num_args = 0..)]
    clear: Option<Vec<String>>,
    /// Print JSON
    #[arg(long, conflicts_with = "clear")]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    id: String,
    file: String,
    scan: Option<String>,
    /// Seconds since 1970.
    modified: u64,
    bytes: u64,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let folder = Places::of_user().journal_folder.context("this user has no home folder")?;
    let journals = abandoned_journals(&folder);
    match args.clear {
        Some(ids) => clear(journals, &ids),
        None if args.json => print_json(&Vec::from_iter(journals.iter().map(row))),
        None if journals.is_empty() => print("No unsaved work is waiting."),
        None => {
            journals.iter().map(line).try_for_each(print)?;
            print("\nOpen a scan to recover its work, or delete it with --clear ID.")
        }
    }
}

fn clear(mut journals: Vec<Abandoned>, ids: &[String]) -> Result<()> {
    for wanted in ids {
        let is_listed = journals.iter().any(|journal| id(journal) == *wanted);
        ensure!(is_listed, "{wanted} is not a journal that `voxcarve journals` lists");
    }
    journals.retain(|journal| ids.is_empty() || ids.contains(&id(journal)));
    for journal in journals {
        let line = line(&journal);
        journal.discard()?;
        print(format_args!("Deleted {line}"))?;
    }
    Ok(())
}

fn id(journal: &Abandoned) -> String {
    journal.path().file_stem().unwrap_or_default().display().to_string()
}

fn line(journal: &Abandoned) -> String {
    let age = HumanDuration(journal.modified().elapsed().unwrap_or_default());
    let size = DecimalBytes(journal.bytes());
    format!("{}  {age} old  {size}  {}", id(journal), journal.title())
}

fn row(journal: &Abandoned) -> Row {
    Row {
        id: id(journal),
        file: journal.path().display().to_string(),
        scan: journal.scan().map(|scan| scan.display().to_string()),
        modified: journal.modified().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
        bytes: journal.bytes(),
    }
}
