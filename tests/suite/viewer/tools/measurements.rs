//! Lines, angles and named points.

use std::fs;

use egui::{Event, Key, Modifiers};
use voxcarve_canvas::figure::{Annotations, Content, Figure, FigureRequest, Views};
use voxcarve_canvas::{MeasuredShape, Measurement, ViewId};
use voxcarve_raycast::{Effort, Slab, SlabMode};
use voxcarve_volume::WorldAxis;
use voxcarve_volume::nalgebra::Point3;

use super::*;
use crate::viewer::driver::CTRL;

fn ruler(scratch: &Scratch) -> Driver {
    let mut driver = one_slice_on_cpu(scratch);
    driver.click("Ruler");
    driver
}

fn click_each(driver: &mut Driver, points_mm: &[[f64; 3]]) {
    points_mm.iter().for_each(|&point| driver.drag(AXIAL, &[point]));
}

fn texts(driver: &mut Driver) -> Vec<String> {
    driver.scan().measurements.iter().map(Measurement::text).collect()
}

#[track_caller]
fn assert_points(driver: &mut Driver, index: usize, expected: &[[f64; 3]]) {
    let points = driver.scan().measurements[index].shape.points_mm();
    let is_near = |(point, expected): (&Point3<f64>, &[f64; 3])| {
        (point - Point3::from(*expected)).norm() < 0.01
    };
    assert!(
        points.len() == expected.len() && points.iter().zip(expected).all(is_near),
        "{points:?}"
    );
}

/// Whether the last frame painted this text.
fn paints(driver: &Driver, text: &str) -> bool {
    let mut shapes = driver.harness.output().shapes.iter();
    shapes.any(|it| matches!(&it.shape, egui::Shape::Text(shape) if shape.galley.text() == text))
}

#[test]
fn measurements_are_placed_named_visited_and_exported() {
    let scratch = Scratch::new();
    let mut driver = ruler(&scratch);
    click_each(&mut driver, &[[10.0, 10.0, 20.0]]);
    driver.canvas().slices.step(WorldAxis::Axial, 12);
    click_each(&mut driver, &[[13.0, 14.0, 32.0]]);
    driver.click("Angle");
    driver.drag(AXIAL, &[[30.0, 10.0, 32.0], [20.0, 10.0, 32.0]]);
    click_each(&mut driver, &[[28.0, 18.0, 32.0]]);
    driver.click("Point");
    click_each(&mut driver, &[[8.0, 30.0, 32.0], [38.0, 30.0, 32.0]]);
    assert_eq!(texts(&mut driver), ["13.0 mm", "45.0°", "P1", "P2"]);

    driver.click("Name of Angle 1");
    driver.enter("=neck, \"left\"");
    driver.click("CSV…");
    driver.tap(Key::Enter);
    let table = fs::read_to_string(scratch.path("scan_measurements.csv")).unwrap();
    let rows: Vec<_> = table.lines().collect();
    assert!(
        rows.len() == 5 && rows[0].starts_with("name,kind,length_mm,angle_degrees,r1_mm,a1_mm,")
    );
    for (row, start, numbers) in [
        (1, "Line 1,line,", "13,,10,10,20,13,14,32,,,"),
        (2, "\"'=neck, \"\"left\"\"\",angle,", ",45,30,10,32,20,10,32,28,18,32"),
        (3, "P1,point,", ",,8,30,32,,,,,,"),
    ] {
        let cells = rows[row].strip_prefix(start).unwrap_or_else(|| panic!("{table}")).split(',');
        let rounded = |cell: &str| {
            cell.parse().map_or(String::new(), |it: f64| ((it * 100.0).round() / 100.0).to_string())
        };
        assert_eq!(cells.map(rounded).collect::<Vec<_>>().join(","), numbers);
    }

    // Measurements still show under another tool, on their slice or a slab that holds it.
    driver.click("Navigate");
    assert!(paints(&driver, "P2"));
    driver.tap(Key::ArrowDown);
    assert!(!paints(&driver, "P2"));
    driver.canvas().slice_style.slab = Some(Slab { thickness_mm: 3.0, mode: SlabMode::Mean });
    driver.frame([]);
    assert!(paints(&driver, "P2"));
    driver.canvas().slice_style.slab = None;
    driver.choose(&["Ruler", "Go to P2"]);
    assert_eq!(driver.canvas().slices.crosshair_mm(), Point3::new(38.0, 30.0, 32.0));

    let request = FigureRequest {
        content: Content::View(AXIAL),
        size: [320, 240],
        background: None,
        annotations: Annotations::default(),
        measurements: driver.scan().measurements.clone(),
        text_percent: 100,
    };
    let notes = |driver: &mut Driver| {
        Figure::compose(&request, &Views::of(driver.canvas())).unwrap().notes().join("\n")
    };
    assert_eq!(notes(&mut driver), "");
    driver.click("Square the slices to Line 1");
    assert!(driver.shows("Axial is turned by 23°"));
    assert!(notes(&mut driver).contains("The point P1 lies outside"));
    assert!(driver.history().is_empty());
}

#[test]
fn no_slip_loses_a_measurement() {
    let mut driver = ruler(&Scratch::new());
    let line = [[10.0, 10.0, 20.0], [30.0, 10.0, 20.0]];
    driver.drag(AXIAL, &line);
    driver.drag(AXIAL, &[[20.0, 10.0, 20.0], [22.0, 15.0, 20.0]]);
    let moved = [[12.0, 15.0, 20.0], [32.0, 15.0, 20.0]];
    assert_points(&mut driver, 0, &moved);

    let [end, away] = [moved[1], [40.0, 30.0, 20.0]].map(|point| driver.at(AXIAL, point));
    driver.press(end);
    driver.frame([Event::PointerMoved(away)]);
    assert_points(&mut driver, 0, &[moved[0], [40.0, 30.0, 20.0]]);
    driver.tap(Key::Escape);
    driver.release(away);
    assert_points(&mut driver, 0, &moved);

    // Esc drops half a line, and Alt begins a new one on the end of the old.
    click_each(&mut driver, &[[5.0, 30.0, 20.0]]);
    driver.tap(Key::Escape);
    driver.hold(Modifiers::ALT);
    driver.drag(AXIAL, &[moved[1], [32.0, 20.0, 20.0]]);
    driver.hold(Modifiers::NONE);
    assert_eq!(texts(&mut driver), ["20.0 mm", "5.00 mm"]);

    driver.tap(Key::Delete);
    driver.click("Remove Line 1");
    assert!(texts(&mut driver).is_empty());
    // An edit that came later is undone first.
    driver.tap(Key::Num9);
    driver.drag(AXIAL, &[IN_BIG]);
    driver.click("Ruler");
    driver.key(CTRL, Key::Z);
    assert!(driver.history().is_empty() && texts(&mut driver).is_empty());
    driver.key(CTRL, Key::Z);
    driver.click("Take back the last change");
    assert_eq!(texts(&mut driver), ["20.0 mm", "5.00 mm"]);
    driver.key(CTRL, Key::Z);
    driver.key(CTRL, Key::Z);
    assert_points(&mut driver, 0, &line);
    driver.key(CTRL, Key::Y);
    assert_points(&mut driver, 0, &moved);
    assert!(driver.history().is_empty());
}

#[test]
fn in_3d_a_point_is_placed_and_moved_on_the_surface() {
    let mut driver = Driver::on(&Scratch::new(), &blocks());
    driver.choose(&["Ruler", "Point"]);
    driver.canvas().draw(Effort::Finished).unwrap();
    driver.drag(ViewId::Volume, &[[12.0, 29.0, 14.0]]);
    driver.drag(ViewId::Volume, &[[12.0, 29.0, 14.0], [39.0, 23.0, 20.0]]);
    let [Measurement { shape: MeasuredShape::Point(point), .. }] = driver.scan().measurements[..]
    else {
        panic!("there is not just one point");
    };
    assert!((Point3::from(point) - Point3::new(39.0, 23.3, 20.0)).norm() < 0.6, "{point:?}");
}

#[test]
fn a_saved_measurement_is_checked() {
    let read = |json: &str| serde_json::from_str::<Measurement>(json);
    let angle = read(r#"{"name": "a", "shape": {"angle": [[1,0,0], [0,0,0], [0,0,2]]}}"#).unwrap();
    assert!(angle.validate().is_ok() && angle.text() == "a: 90.0°");
    assert_eq!(read(&serde_json::to_string(&angle).unwrap()).unwrap(), angle);
    assert!(read(r#"{"shape": {"line": [[1,0,0]]}}"#).is_err());
    assert!(read(r#"{"shape": {"point": [1e300,0,0]}}"#).unwrap().validate().is_err());
    assert!(Measurement { name: "x".repeat(201), ..angle }.validate().is_err());
}
