//! A label table that is accepted keeps its labels when written, and then no longer changes.
#![no_main]

use voxcarve_io::LabelTable;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(table) = LabelTable::parse(text) else { return };
    let reread = LabelTable::parse(&table.to_itk_snap()).unwrap();
    assert!(reread.labels.keys().eq(table.labels.keys()));
    assert_eq!(reread.to_itk_snap(), table.to_itk_snap());
});
