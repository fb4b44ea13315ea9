//! Preset files and saved views.

use voxcarve_raycast::{ColourMap, CutOutShape, Mode, Preset, ScanProfile, ViewSettings};
use voxcarve_volume::Encoding;

use super::rig::ball;

pub const PRESET: &str = include_str!("../../fixtures/preset-v1.json");
pub const VIEW: &str = include_str!("../../fixtures/view-v1.json");
// These two hold every key that was added to version 1 after its first release.
const PRESET_ADDITIONS: &str = include_str!("../../fixtures/preset-v1-additions.json");
const VIEW_ADDITIONS: &str = include_str!("../../fixtures/view-v1-additions.json");

#[test]
fn version_1_files_open_also_as_windows_saves_them() {
    let on_windows = |text: &str| format!("\u{feff}\r\n{}", text.replace('\n', "\r\n"));
    let preset = Preset::from_json(PRESET).unwrap();
    let transfer = preset.transfer(&ScanProfile::of(&ball(Encoding::U8)));
    assert_eq!(preset.name(), "green bone");
    assert_eq!(transfer.at(300.0).opacity, 0.5);
    assert_eq!(Preset::from_json(&on_windows(PRESET)).unwrap(), preset);

    let view = ViewSettings::from_json(VIEW).unwrap();
    assert_eq!(view.mode, Mode::Iso);
    assert_eq!(view.iso.level, 300.0);
    assert_eq!(view.clip.unwrap().normal, [0.0, 0.0, 1.0]);
    assert_eq!(ViewSettings::from_json(&on_windows(VIEW)).unwrap(), view);
    assert_eq!(ViewSettings::from_json(&view.to_json()).unwrap(), view);
}

#[test]
fn a_mistake_in_a_file_is_named_with_its_line() {
    let point = r#"{"value": 0, "colour": [0, 0, 0], "opacity": 0},"#;
    let crowded = format!("\"points\": [{}", point.repeat(63));
    for (from, to, cause, line) in [
        ("\"version\": 1", "\"new\": 0, \"version\": 2", "not version 2", 2),
        ("\"colour\"", "\"color\"", "unknown field `color`", 6),
        ("\"opacity\": 1", "\"opacity\": 100", "point 2 ", 7),
        ("[0, 1, 0]", "[0, 255, 0]", "from 0 to 1", 6),
        ("\"points\": [", &crowded, "1 to 64 points, not 65", 5),
    ] {
        let message = Preset::from_json(&PRESET.replace(from, to)).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(&format!("line {line}")), "{message}");
    }
    for (from, to, cause, line) in [
        ("0.5\n", "0\n", "step_voxels", 37),
        ("[1, 0, 0]", "[255, 0, 0]", "iso needs a colour", 17),
        ("\"width\": 1000", "\"width\": -1", "minip", 20),
        ("[-140, -140", "[150, -140", "above max_mm", 25),
    ] {
        let message = ViewSettings::from_json(&VIEW.replace(from, to)).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(&format!("line {line}")), "{message}");
    }
}

#[test]
fn a_preset_keeps_its_cycle_and_its_clear_background() {
    let preset = Preset::from_json(PRESET_ADDITIONS).unwrap();
    let saved = preset.to_json();
    assert!(saved.contains("\"cycle\": 2") && saved.contains("\"clears_background\": true"));
    assert_eq!(Preset::from_json(&saved).unwrap(), preset);
}

#[test]
fn a_view_keeps_what_it_hides_and_its_faces_and_names_their_mistakes() {
    let text = VIEW_ADDITIONS;
    let view = ViewSettings::from_json(text).unwrap();
    assert!(view.crop.unwrap().inverted);
    assert!(matches!(view.cut_out.unwrap().shape, CutOutShape::Wedge { degrees: 60.0, .. }));
    assert_eq!(view.faces.unwrap().colour_map, ColourMap::Hot);
    assert_eq!(view.projection.colour_map, ColourMap::RedYellow);
    assert_eq!(view.transfer.cycle.unwrap().get(), 2);
    assert_eq!(ViewSettings::from_json(&view.to_json()).unwrap(), view);
    for (from, to, cause) in [
        ("\"degrees\": 60", "\"degrees\": 200", "degrees"),
        ("\"towards\": [0, 1, 0]", "\"towards\": [0, 0, 1]", "along the wedge's edge"),
        ("\"label_opacity\": 0.4", "\"label_opacity\": 40", "label_opacity"),
    ] {
        let message = ViewSettings::from_json(&text.replace(from, to)).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("line"), "{message}");
    }
}
