//! Label tables.

use voxcarve_io::{LabelDescription, LabelDescriptions, TableFormat};

use crate::support::{Scratch, shared};

const ITK_SNAP: &str =
    "# comment\n0 0 0 0 0 0 0 \"Clear Label\"\n300 255 0 16 0.5 1 0 \"Left # kidney\"\n";
const FREESURFER: &str = "#No. Label Name: R G B A\n0 Unknown 0 0 0 0\n\n7 left_lobe  1 2 3 0\n";
const SLICER: &str = "# Color table file\n1 (none) 0 0 0 0\n7 left_lobe 1 2 3 255\n";
const MRTRIX: &str = "7 L.LO left_lobe 1 2 3 255\n7 L.LO left_lobe_proper 1 2 3 255\n";
const BIDS: &str = "index\tname\tcolor\n7\tleft lobe\t#010203\n";
const FSL: &str = "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>\n<atlas><header><type>Probabalistic\
    </type></header><data><label index=\"6\">left lobe</label></data></atlas>";

fn parse(text: &str) -> LabelDescriptions {
    LabelDescriptions::parse(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn table_of(number: u32, name: &str, rgb: Option<[u8; 3]>) -> LabelDescriptions {
    LabelDescriptions { labels: [(number, LabelDescription::new(Some(name.into()), rgb))].into() }
}

#[test]
fn the_names_file_of_an_earlier_save_is_read() {
    let table = parse(include_str!("../../fixtures/labels.names.txt"));
    let label = |name: &str, rgb| LabelDescription::new(Some(name.into()), Some(rgb));
    let kidney = LabelDescription {
        opacity: 0.5,
        mesh_visible: false,
        ..label("Left kidney", [255, 0, 16])
    };
    let lesion = LabelDescription { visible: false, ..label("Lésion", [1, 2, 3]) };
    assert_eq!(table, LabelDescriptions { labels: [(3, kidney), (70_000, lesion)].into() });
}

#[test]
fn every_kind_of_table_is_told_from_its_contents() {
    let rgb = Some([1, 2, 3]);
    for (text, name, rgb) in [
        ("7 1 2 3 1 1 1 \"left lobe\"", "left lobe", rgb),
        (FREESURFER, "left_lobe", rgb),
        ("7 left_lobe 1 2 3 0 # a remark", "left_lobe", rgb),
        ("# TissueTypeSchema default\n7 left_lobe 1 2 3 0 2", "left_lobe", rgb),
        ("ID\tLabelName\tR\tG\tB\tA\n7\tleft_lobe\t1\t2\t3\t0", "left_lobe", rgb),
        (SLICER, "left lobe", rgb),
        ("7 left_lobe 1 2 3 255", "left lobe", rgb),
        (
            "LabelValue,Name,Color_R,Color_G,Color_B,Color_A\n7,left lobe,1,2,3,255",
            "left lobe",
            rgb,
        ),
        (MRTRIX, "left_lobe", rgb),
        ("# MRtrix\n7 left_lobe 1 2 3 255", "left_lobe", rgb),
        ("7 L.LO left_lobe", "left_lobe", None),
        ("7 left_lobe", "left_lobe", None),
        ("7 left lobe", "left lobe", None),
        ("LLO\tleft_lobe\t7", "left_lobe", None),
        (BIDS, "left lobe", rgb),
        ("index\tname\tcolor\n7\tleft lobe\tn/a\n", "left lobe", None),
        ("Atlas;;\n;;\n Name ;Color;Index\n\"left; lobe\";#010203;7.0\n;;\n", "left; lobe", rgb),
        ("index,name\n# a remark\n7.0e+00,left\u{a0}lobe\0", "left lobe", None),
        (FSL, "left lobe", None),
        (&FSL.replace("Probabalistic", "Label").replace("\"6\"", "\"7\""), "left lobe", None),
    ] {
        assert_eq!(parse(text), table_of(7, name, rgb), "{text}");
    }
}

#[test]
fn the_fourth_number_is_read_as_its_program_means_it() {
    let opacity = |text: &str| parse(&format!("{text}9 thin 1 2 3 51")).labels[&9].opacity;
    assert_eq!(opacity(FREESURFER), 0.8);
    assert_eq!(opacity("1 a 1 2 3 0\n"), 0.8);
    assert_eq!(opacity("# Color table file\n1 a 1 2 3 0\n"), 0.2);
    assert_eq!(opacity("#No. Label Name: R G B A\n"), 0.8);
    assert_eq!(opacity("1 a 1 2 3 255\n"), 0.2);
}

#[test]
fn tables_from_ordinary_editors_read_as_clean_ones() {
    let scratch = Scratch::new();
    for clean in [ITK_SNAP, FREESURFER, SLICER, MRTRIX, BIDS, FSL] {
        let windows =
            format!("\u{feff}{}", clean.replace('\n', " \r\n\r\n").replace(" 255", "\t255"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.into_bytes(), utf16, clean.replace('\n', "\r").into_bytes()] {
            assert_eq!(
                LabelDescriptions::open(scratch.write("t.txt", bytes)).unwrap(),
                parse(clean)
            );
        }
    }
}

#[test]
fn a_near_miss_names_its_line() {
    assert!(LabelDescriptions::parse("\n").unwrap_err().to_string().contains("empty"));
    for (start, line, problem) in [
        (ITK_SNAP, "1 256 0 0 1 1 1 \"a\"", "red must be"),
        (ITK_SNAP, "1 0 0 0 0,5 1 1 \"a\"", "opacity must be"),
        (ITK_SNAP, "1 0 0 0 1 1 \"a\"", "mesh visibility"),
        (ITK_SNAP, "1 0 0 0 1 1 1 \"a", "closing quote"),
        (ITK_SNAP, "300 0 0 0 1 1 1 \"a\"", "already described"),
        (ITK_SNAP, "4294967296 0 0 0 1 1 1 \"a\"", "4294967295"),
        (FREESURFER, "8 a 1 2 3", "4 numbers, not 3"),
        (FREESURFER, "8 rib 1 1 2 3 0", "4 numbers, not 5"),
        (FREESURFER, "8 a 1 2 O 0", "not all numbers"),
        (FREESURFER, "8 a 0.1 0.2 0.3 0", "red must be"),
        (FREESURFER, "7 other 4 5 6 0", "already described"),
        ("", "8 a 1 2 3 100", "opacity, as in 3D Slicer"),
        ("", "8,liver", "index,name,color"),
        (BIDS, "\n\n1.000\ta\t#010203", "whole number"),
        (BIDS, "#N/A\ta\t#010203", "whole number"),
        (BIDS, "6.14E+08\ta\t#010203", "whole number"),
        (BIDS, "8\ta\tred", "#ff8000"),
        (BIDS, "8\ta\tb\t#010203", "3 columns"),
        (BIDS, "8\t\u{fffd}\t#010203", "UTF-8"),
        ("<atlas>\n", "<label index=\"0\">a</label></atlas>", "from 0 or from 1"),
        ("<atlas>\n", "</data>", "malformed"),
    ] {
        let text = format!("{start}{line}");
        let message = LabelDescriptions::parse(&text).unwrap_err().to_string();
        let place = format!("line {}: ", text.lines().count());
        assert!(message.starts_with(&place) && message.contains(problem), "{text}: {message}");
    }
    let unclosed = LabelDescriptions::parse(&format!("{BIDS}8\t\"a\tn/a\n9\tb\tn/a\n"));
    assert_eq!(unclosed.unwrap_err().to_string(), "line 3: a quote is not closed on this line");
}

#[test]
fn a_table_survives_each_format() {
    let kidney = &parse(ITK_SNAP).labels[&300];
    assert_eq!((kidney.opacity, kidney.visible, kidney.mesh_visible), (0.5, true, false));
    assert_eq!(parse(&parse(ITK_SNAP).to_text(TableFormat::ItkSnap)), parse(ITK_SNAP));
    for name in ["Körper 2", "12", "=1+1, -2", "# x", "name"] {
        let table = table_of(u32::MAX, name, Some([0, 128, 255]));
        for format in TableFormat::ALL {
            assert_eq!(parse(&table.to_text(format)), table, "{format:?}");
        }
    }
    let formats = ["a.TXT", "a.ctbl", "a_dseg.tsv", "a.xml"].map(TableFormat::named_by);
    assert_eq!(formats[..3], TableFormat::ALL.map(Some));
    assert_eq!(formats[3], None);
}

#[test]
fn a_name_stays_one_name() {
    for format in TableFormat::ALL {
        for name in ["a\"\n2 0 0 0 1 1 1 \"b", "a\n2 b 0 0 0 255", "a\t#000000\r2\tb", "\"a"] {
            let reread = parse(&table_of(1, name, Some([1; 3])).to_text(format));
            assert_eq!(
                Vec::from_iter(reread.labels.values().map(|label| label.rgb)),
                [Some([1; 3])]
            );
        }
        let unnamed = parse(&table_of(7, " \n", None).to_text(format));
        assert_eq!(unnamed.labels[&7].name.as_deref(), Some("Label 7"));
    }
    let clear = parse("1 0 0 0 0 1 1 \"(none)\"").to_text(TableFormat::Slicer);
    assert_eq!(parse(&clear).labels.len(), 1, "it is not Slicer's mark of an unused number");
    let text = table_of(1, "=A1,@B", None).to_text(TableFormat::Bids);
    assert_eq!(text, "index\tname\tcolor\n1\t'=A1,'@B\tn/a\n");
}

#[test]
fn a_damaged_table_is_refused_or_can_be_written() {
    let seeds = std::env::var("SEEDS").map_or(3000, |seeds| seeds.parse().unwrap());
    let words = ["\"", "'", "\t", " ", "\n", "#", ",", ";", "0", "255", "-1", "1e9", "é", "<", "_"];
    let mut parsed = 0;
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let clean = random.choice([ITK_SNAP, FREESURFER, SLICER, MRTRIX, BIDS, FSL]).unwrap();
        let mut parts = Vec::from_iter(clean.split_inclusive(|_| true));
        for _ in 0..random.usize(1..5) {
            let at = random.usize(..=parts.len());
            parts.splice(at..parts.len().min(at + random.usize(..4)), random.choice(words));
        }
        let Ok(table) = LabelDescriptions::parse(&parts.concat()) else { continue };
        for format in TableFormat::ALL {
            assert!(parse(&table.to_text(format)).labels.keys().eq(table.labels.keys()), "{seed}");
        }
        parsed += 1;
    }
    assert!(parsed > seeds / 20, "only {parsed} tables were read");
}

#[test]
#[cfg_attr(not(has_shared), ignore = "needs ../shared")]
fn public_tables_are_read_with_imports() {
    for (file, count, number, name, rgb) in [
        ("allen2017.label", 1327, 304_325_711, "retina", Some([127, 46, 126])),
        ("fastsurfer.tsv", 78, 10, "Left-Thalamus", Some([0, 118, 14])),
        ("FreeSurferColorLUT.txt", 1790, 10, "Left-Thalamus", Some([0, 118, 14])),
        // It lists the background, so its indices are its image's values.
        ("fsl_atlas.xml", 66, 66, "HOSub_LH_Amygdala", None),
        ("mrtrix_fs_default.txt", 84, 43, "Right-Thalamus", Some([0, 118, 14])),
        ("schaefer_dseg.tsv", 100, 1, "7Networks_LH_Vis_1", Some([0x78, 0x12, 0x83])),
        ("slicer_generic.txt", 309, 4, "connective tissue", Some([111, 184, 210])),
    ] {
        let table = LabelDescriptions::open(shared("imports/label-tables").join(file)).unwrap();
        assert_eq!(table.labels.len(), count, "{file}");
        assert_eq!(table.labels[&number], LabelDescription::new(Some(name.into()), rgb), "{file}");
    }
}
