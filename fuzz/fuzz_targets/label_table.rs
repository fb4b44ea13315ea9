//! A label table that is accepted keeps its labels in every format that is written, and then no
//! longer changes in ITK-SNAP's.
#![no_main]

use voxcarve_io::{LabelDescriptions, TableFormat};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(table) = LabelDescriptions::parse(text) else { return };
    for format in TableFormat::ALL {
        let written = table.to_text(format);
        let reread = LabelDescriptions::parse(&written).unwrap();
        assert!(reread.labels.keys().eq(table.labels.keys()));
        assert!(format != TableFormat::ItkSnap || reread.to_text(format) == written);
    }
});
