//! A review that is under way: which case is open, and what is known of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use voxcarve_document::LabelLayerId;
use voxcarve_io::{Header, LabelFit, LabelTable, label_names_path};

use super::case_reading::{ReadCase, read_first};
use super::counting::voxels_changed;
use super::folders::{Case, Listing};
use super::results::claim_results;
use super::table::{Mark, Record, Table};
use crate::services::Job;
use crate::settings::ReviewFolders;

/// Which case to open.
#[derive(Clone, Copy, PartialEq)]
pub enum Destination {
    /// The open one or, before any is open, the first that is not reviewed.
    Current,
    Next,
    Previous,
    Case(usize),
}

pub struct Review {
    pub folders: ReviewFolders,
    listing: Listing,
    /// One for each case, as they were when the table was last read.
    records: Vec<Record>,
    current: usize,
    /// The open case's note, as it is being typed.
    pub note: String,
    /// The layer that holds the open case's labels, once they are open.
    pub layer: Option<LabelLayerId>,
    next_case: Option<Job<ReadCase>>,
    counts: BTreeMap<usize, Job<u64>>,
}

impl Review {
    /// Pairs the files, and takes up what the folder of results holds.
    pub fn open(folders: ReviewFolders) -> Result<Self> {
        let listing = folders.list()?;
        claim_results(&folders, &listing.cases)?;
        let table = Table::read(&folders.out, &listing.cases)?;
        let records: Vec<_> = listing.cases.iter().map(|case| table.record(case)).collect();
        table.write()?;
        let current = records.iter().position(|record| !record.is_reviewed).unwrap_or(0);
        let note = records[current].note.clone();
        let counts = BTreeMap::new();
        Ok(Self { folders, listing, records, current, note, layer: None, next_case: None, counts })
    }

    /// This review, with a size for the voxels of each scan that states none.
    pub fn with_voxel_size_mm(mut self, size_mm: Option<[f64; 3]>) -> Self {
        self.listing.cases.iter_mut().for_each(|case| case.voxel_size_mm = size_mm);
        self
    }

    pub fn cases(&self) -> impl ExactSizeIterator<Item = (&Case, &Record)> {
        self.listing.cases.iter().zip(&self.records)
    }

    /// The place of the open case, from 0.
    pub fn current(&self) -> usize {
        self.current
    }

    pub fn case(&self) -> &Case {
        &self.listing.cases[self.current]
    }

    pub fn record(&self) -> &Record {
        &self.records[self.current]
    }

    /// A sentence on each file that has no partner.
    pub fn unpaired(&self) -> &[String] {
        &self.listing.unpaired
    }

    /// The files that must never be written.
    pub fn inputs(&self) -> &BTreeSet<PathBuf> {
        &self.listing.inputs
    }

    /// How far it has come, as in "3 of 20 cases are reviewed".
    pub fn summary(&self) -> String {
        let reviewed = self.records.iter().filter(|record| record.is_reviewed).count();
        format!("{reviewed} of {} cases are reviewed", self.records.len())
    }

    /// The label names of the nearest reviewed case before this one, for a review that resumes.
    pub fn earlier_label_names(&self) -> Option<LabelTable> {
        let earlier = self.listing.cases[..self.current].iter().rev();
        earlier
            .map(|case| label_names_path(&case.labels_out))
            .find_map(|at| LabelTable::open(at).ok())
    }

    /// Starts to read a case, or hands over the job that is reading it. `None` if there is none that way.
    pub fn read(&mut self, destination: Destination) -> Option<Job<ReadCase>> {
        if destination == Destination::Next && self.next_case.is_some() {
            return self.next_case.take();
        }
        let count = self.records.len();
        let order: Vec<usize> = match destination {
            Destination::Current => (self.current..count).chain(0..self.current).collect(),
            Destination::Next => (self.current + 1..count).collect(),
            Destination::Previous => (0..self.current).rev().collect(),
            Destination::Case(index) => (index..count).take(1).collect(),
        };
        let title = format!("Opening {}", self.listing.cases[*order.first()?].name);
        let cases = order.into_iter().map(|at| (at, self.listing.cases[at].clone())).collect();
        Some(Job::unlisted(title, |progress| read_first(cases, progress)))
    }

    /// Whether a case that was read is still what its files hold.
    pub fn is_fresh(&self, case: &ReadCase) -> bool {
        !case.read.is_stale() && case.read.project == self.listing.cases[case.index].project()
    }

    /// Notes which case is open now.
    pub fn arrive_at(&mut self, index: usize, layer: Option<LabelLayerId>) {
        self.current = index;
        self.layer = layer;
        self.note = self.record().note.clone();
        self.next_case = None;
    }

    /// Begins to read the next case.
    pub fn read_ahead(&mut self) {
        self.next_case = self.read(Destination::Next);
    }

    /// Gives the open case a mark, or takes it away if it has that one.
    pub fn toggle_mark(&mut self, mark: Mark) -> Result<()> {
        let mark = if self.record().has_mark(mark) { "" } else { mark.name() };
        self.change_record(self.current, |record| record.mark = mark.to_owned())
    }

    /// Writes the note to the table, if it has been changed.
    pub fn store_note(&mut self) -> Result<()> {
        if self.note == self.record().note {
            return Ok(());
        }
        let note = self.note.clone();
        self.change_record(self.current, |record| record.note = note)?;
        self.note = self.record().note.clone();
        Ok(())
    }

    /// Notes that the open case's labels are saved, and begins to count what differs in them.
    pub fn note_saved(&mut self, scan: Header, fit: LabelFit) -> Result<()> {
        self.change_record(self.current, |record| {
            record.is_reviewed = true;
            record.voxels_changed = None;
        })?;
        let case = self.case().clone();
        let title = format!("Counting the changes in {}", case.name);
        let count = Job::unlisted(title, move |_| voxels_changed(&case, &scan, fit));
        self.counts.insert(self.current, count);
        Ok(())
    }

    pub fn is_counting(&self) -> bool {
        !self.counts.is_empty()
    }

    /// Writes a count that has ended to the table.
    pub fn store_finished_count(&mut self) -> Result<()> {
        let finished = self.counts.extract_if(.., |_, count| count.is_finished()).next();
        finished.map_or(Ok(()), |(index, count)| self.store_count(index, count))
    }

    fn store_count(&mut self, index: usize, mut count: Job<u64>) -> Result<()> {
        let name = &self.listing.cases[index].name;
        let count =
            count.wait().with_context(|| format!("the changes in {name} were not counted"))?;
        self.change_record(index, |record| record.voxels_changed = Some(count))
    }

    fn change_record(&mut self, index: usize, change: impl FnOnce(&mut Record)) -> Result<()> {
        let cases = &self.listing.cases;
        let mut table = Table::read(&self.folders.out, cases)?;
        let mut record = table.record(&cases[index]);
        change(&mut record);
        table.set(&cases[index], &record);
        let records: Vec<_> = cases.iter().map(|case| table.record(case)).collect();
        table.write()?;
        // A note that was changed in a spreadsheet shows, unless another is being typed.
        if self.note == self.record().note {
            self.note.clone_from(&records[self.current].note);
        }
        self.records = records;
        Ok(())
    }
}

impl Drop for Review {
    /// The last case's count is still running when the window closes right after its save.
    fn drop(&mut self) {
        for (index, count) in std::mem::take(&mut self.counts) {
            if let Err(error) = self.store_count(index, count) {
                log::error!("{error:#}");
            }
        }
    }
}
