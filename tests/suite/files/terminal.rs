//! Text from files and arguments never reaches a terminal as a command.

use super::*;

const HOSTILE: &str = "\u{1b}]0;title\u{7}\u{9b}2J\u{202e}肝";

#[test]
fn control_characters_are_spelled_out_wherever_they_come_from() {
    let scratch = Scratch::new();
    let scan = format!("{HOSTILE}.nii");
    scratch.write(&scan, Nii::ramp().with_sform_code(0));
    scratch.write("table.txt", format!("1 0 0 0 1 1 1 \"{HOSTILE}\""));
    let edit = json!({"name": HOSTILE, "where": "all", "do": {"set": 0}});
    scratch.write("named.json", json!({"version": 1, "edits": [edit]}).to_string());
    scratch.write("bad.json", json!({"version": 1, HOSTILE: 1}).to_string());
    for words in [
        "info absent-NAME",
        "info NAME --verbose",
        "info NAME NAME",
        "apply named.json NAME --backend cpu",
        "apply named.json NAME --backend cpu --out-dir out --json",
        "apply bad.json NAME",
        "stats NAME --labels NAME --label-table table.txt --csv",
    ] {
        let arguments = words.split(' ').map(|word| word.replace("NAME", &scan));
        // clap would otherwise strip some sequences from what is not a terminal.
        let output =
            scratch.voxcarve().env("CLICOLOR_FORCE", "1").args(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains('肝'), "{words}: {text:?}");
        assert!(!text.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{words}: {text:?}");
    }
    let report =
        json_of(scratch.voxcarve().args(["apply", "named.json", &scan, "--backend", "cpu"]));
    assert_eq!(report["edits"][0]["name"], HOSTILE);
}
