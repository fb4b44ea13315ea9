//! Any bytes in the state folder are ignored, recovered or give an error.
#![no_main]

use std::sync::LazyLock;

use voxcarve_io::Scan;
use voxcarve_volume::{Encoding, Grid, Progress, Volume};

/// The size of the scan that the journal's fixture belongs to.
static SCAN: LazyLock<Scan> = LazyLock::new(|| {
    let grid = Grid::with_spacing([37, 20, 18], [1.0; 3]).unwrap();
    Scan::from_volume(&Volume::from_fn(grid, Encoding::U16, |_| 0.0))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.journal"), bytes).unwrap();
    for journal in voxcarve_journal::find(folder.path(), &SCAN) {
        let _ = journal.recover(&SCAN, &Progress::default());
    }
});
