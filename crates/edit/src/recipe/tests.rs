use super::*;
use crate::{Action, Connectivity, Growth, Region, Seeds};

const VERSION_1: &str = include_str!("../../fixtures/recipe-v1.json");
/// Holds every key that was added to version 1 after its first release.
const ADDITIONS: &str = include_str!("../../fixtures/recipe-v1-additions.json");

fn message(edit: &str) -> String {
    let text = format!("{{\"version\": 1,\n\"edits\": [\n{edit}]}}");
    Recipe::from_json(&text).unwrap_err().to_string()
}

#[test]
fn version_1_opens_whole_and_survives_rewriting() {
    let recipe = Recipe::from_json(VERSION_1).unwrap();
    assert_eq!(recipe.edits.len(), 9);
    assert_eq!(recipe.edits[0].frames, Some(crate::Frames::All));
    assert_eq!(recipe.edits[1].frames, Some(crate::Frames::One(2)));
    assert_eq!(Recipe::from_json(&recipe.to_json()).unwrap(), recipe);
}

#[test]
fn the_keys_added_to_version_1_open_and_survive_rewriting() {
    let brain = Region::Volume { name: "brain".to_owned(), min: Some(0.5), max: Some(2.0) };
    let smoothed = Region::Smoothed { of: Box::new(Region::Labels(vec![4, 7])), sigma_mm: 1.5 };
    let seeds = vec![
        Seeds { label: 7, region: Region::at_least(200.0) },
        Seeds { label: 0, region: Region::Label(3) },
    ];
    let growth = Growth {
        labels: vec![4, 7],
        background: Some(9),
        margin_mm: 10.0,
        seeds,
        from_voxels: false,
    };
    let split = Action::SplitIslands {
        label: 4,
        first_label: Some(20),
        connectivity: Connectivity::Corners,
        min_ml: 0.5,
    };
    let expected = [
        Edit::new("", Region::CtTable, Action::Set(-1000.0)),
        Edit::new("", brain, Action::Paint(7)),
        Edit::new("", smoothed, Action::Paint(4)),
        Edit::new("", Region::All, Action::GrowLabels(growth)),
        Edit::new("", Region::All, Action::SmoothLabels { sigma_mm: 2.0, labels: Some(vec![4]) }),
        Edit::new("", Region::All, split),
    ];
    let recipe = Recipe::from_json(ADDITIONS).unwrap();
    assert_eq!(recipe.edits, expected);
    assert_eq!(Recipe::from_json(&recipe.to_json()).unwrap(), recipe);
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let saved = format!("\u{feff}\r\n{}\r\n", VERSION_1.replace('\n', "\r\n\r\n"));
    assert_eq!(Recipe::from_json(&saved).unwrap(), Recipe::from_json(VERSION_1).unwrap());
}

#[test]
fn near_misses_name_the_cause_and_the_line() {
    let ball =
        |radius| format!(r#"{{"stroke": {{"points_mm": [[0,0,0]], "radius_mm": {radius}}}}}"#);
    for (edit, cause) in [
        (r#"{"where": "all", "do": "median", "strenght": 1}"#.to_owned(), "`strenght`"),
        (r#"{“where”: "all", "do": "median"}"#.to_owned(), "near `{“where”"),
        (r#"{"where": {"range": {"mn": 1}}, "do": "median"}"#.to_owned(), "`mn`"),
        (r#"{"where": {"range": {"min": 2, "max": 1}}, "do": "median"}"#.to_owned(), "above"),
        (r#"{"where": "all", "do": "median", "frames": "every"}"#.to_owned(), "frame number"),
        (r#"{"where": "all", "do": {"smooth": {"sigma_mm": 1e9}}}"#.to_owned(), "sigma_mm"),
        (r#"{"where": "all", "do": {"paint": 1}, "strength": 0.5}"#.to_owned(), "labels"),
        (format!(r#"{{"where": {}, "do": "median"}}"#, ball("1e9")), "radius_mm"),
        (format!(r#"{{"where": {}, "do": "median"}}"#, ball("-1")), "radius_mm"),
    ] {
        let message = message(&format!("{edit},\n{{\"where\": \"all\", \"do\": \"median\"}}"));
        assert!(message.contains(cause) && message.contains("line 3"), "{message}");
    }
}

#[test]
fn label_actions_survive_rewriting_and_growth_keeps_its_released_form() {
    let text = r#"{"version": 1, "edits": [
        {"where": "all", "do": {"grow_seeds": {"background": 9}}},
        {"where": {"labels": [0, 7]}, "do": {"grow_seeds": {"labels": [7], "seeds": [
            {"label": 7, "where": {"range": {"min": 5}}}, {"label": 0, "where": {"label": 3}}]}}},
        {"where": {"smoothed": {"of": {"label": 1}, "sigma_mm": 2}}, "do": {"fill_between": {}}},
        {"where": "all", "do": {"smooth_labels": {"sigma_mm": 2}}},
        {"where": "all", "do": {"smooth_labels": {"sigma_mm": 2, "labels": [4]}}},
        {"where": "all", "do": {"grow_seeds": {"labels": [7], "from_voxels": false}}},
        {"where": "all", "do": {"split_islands": {"label": 4}}},
        {"where": "all", "do": {"split_islands":
            {"label": 4, "first_label": 9, "connectivity": 26, "min_ml": 0.5}}}]}"#;
    let recipe = Recipe::from_json(text).unwrap();
    assert_eq!(recipe.edits[0].action, Action::GrowSeeds { margin_mm: 20.0, background: Some(9) });
    let mut growth = Growth::new(vec![7]);
    growth.seeds.push(Seeds { label: 7, region: Region::at_least(5.0) });
    growth.seeds.push(Seeds { label: 0, region: Region::Label(3) });
    assert_eq!(recipe.edits[1].action, Action::GrowLabels(growth));
    assert_eq!(Recipe::from_json(&recipe.to_json()).unwrap(), recipe);
}

#[test]
fn near_misses_of_label_actions_name_the_cause_and_the_line() {
    let seeds = |label, region: &str| format!(r#"[{{"label": {label}, "where": {region}}}]"#);
    let seeded = |seeds: String| format!(r#"{{"labels": [1], "seeds": {seeds}}}"#);
    let deep = format!("{}\"all\"{}", "{\"not\": ".repeat(33), "}".repeat(33));
    let wide = format!(r#"{{"or": [{}]}}"#, ["\"all\""; 9_999].join(","));
    for (key, value, cause) in [
        ("grow_seeds", r#"{"lables": [1]}"#, "`lables`"),
        ("grow_seeds", r#"{"labels": []}"#, "at least one label"),
        ("grow_seeds", r#"{"labels": 1}"#, "a list of labels"),
        ("grow_seeds", r#"{"labels": [1, 0]}"#, "0 is no label"),
        ("grow_seeds", r#"{"labels": [65536]}"#, "65536"),
        ("grow_seeds", r#"{"labels": [1, 2], "background": 2}"#, "label 2 is the background"),
        ("grow_seeds", r#"{"labels": [1], "margin_mm": -1}"#, "margin_mm"),
        ("grow_seeds", &format!(r#"{{"seeds": {}}}"#, seeds(1, "\"all\"")), "needs \"labels\""),
        ("grow_seeds", r#"{"from_voxels": false}"#, "needs \"labels\""),
        ("grow_seeds", &seeded(seeds(2, "\"all\"")), "a seed has label 2"),
        ("grow_seeds", &seeded(seeds(1, r#"{"and": []}"#)), "\"and\" needs a region"),
        ("grow_seeds", &seeded(seeds(1, &deep)), "limit is 32"),
        ("grow_seeds", &seeded(seeds(1, &wide)), "10001 regions"),
        ("grow_seeds", &seeded(r#"[{"label": 1}]"#.to_owned()), "`where`"),
        ("smooth_labels", "{}", "`sigma_mm`"),
        ("smooth_labels", r#"{"sigma_mm": 0}"#, "sigma_mm must be above 0"),
        ("smooth_labels", r#"{"sigma_mm": 1, "labels": [0]}"#, "0 is no label"),
        ("split_islands", r#"{"label": 0}"#, "0 is no label"),
        ("split_islands", r#"{"label": 1, "first_label": 0}"#, "first_label"),
        ("split_islands", r#"{"label": 1, "min_ml": -1}"#, "min_ml"),
        ("split_islands", r#"{"label": 1, "connectivity": 18}"#, "6 or 26"),
    ] {
        let message = message(&format!(r#"{{"where": "all", "do": {{"{key}": {value}}}}}"#));
        assert!(message.contains(cause) && message.contains("line 3"), "{message}");
    }
}

#[test]
fn lists_past_their_limits_are_counted() {
    let edits = |count| vec![r#"{"where": "all", "do": "median"}"#; count].join(",");
    assert!(message(&edits(100_002)).contains("100002 edits, and the limit is 100000"));
    let regions = ["\"all\""; 10_003].join(",");
    let wide = message(&format!(r#"{{"where": {{"or": [{regions}]}}, "do": "median"}}"#));
    assert!(wide.contains("10003 regions") && wide.contains("line 3"), "{wide}");
    let longest = format!(r#"{{"version": 1, "edits": [{}]}}"#, edits(100_000));
    assert_eq!(Recipe::from_json(&longest).unwrap().edits.len(), 100_000);
}

#[test]
fn deep_nesting_and_later_versions_are_refused() {
    for depth in [100, 100_000] {
        let nested = format!("{}\"all\"{}", "{\"not\": ".repeat(depth), "}".repeat(depth));
        let message = message(&format!(r#"{{"where": {nested}, "do": "median"}}"#));
        assert!(message.contains("nested") && message.contains("limit is 32"), "{message}");
    }
    let later = Recipe::from_json(r#"{"version": 2, "steps": []}"#).unwrap_err();
    assert!(later.to_string().contains("version 1, not 2"), "{later}");
}
