//! Menus, the sizes of panels and views, and controls that keep within them.

use std::collections::BTreeSet;

use egui::{Key, PointerButton, Pos2, Rect, Role, pos2, vec2};
use egui_kittest::kittest::{AccessKitNode, NodeT, Queryable};
use voxcarve_canvas::ViewId;
use voxcarve_edit::Layer;
use voxcarve_viewer::request::Request;
use voxcarve_viewer::settings::PANEL_WIDTHS;
use voxcarve_volume::{Encoding, Grid, Volume};

use super::driver::{AXIAL, Driver, options};
use super::scenes::{self, plates};
use crate::support::Scratch;

/// The harness leaves this much around the application.
const BORDER: f32 = 8.0;

fn drag(driver: &mut Driver, from: Pos2, to: Pos2) {
    driver.drag_with(PointerButton::Primary, &[from, from.lerp(to, 0.5), to, to]);
}

#[test]
fn escape_closes_a_menu_and_only_then_cancels_the_preview() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    driver.choose(&["Threshold", "Otsu"]);
    for (menu, item) in [("File", "Open the demo phantom"), ("Preset", "Save to a file…")] {
        driver.click(menu);
        assert!(driver.shows(item));
        driver.tap(Key::Escape);
        assert!(!driver.shows(item) && driver.scan().preview.is_active(), "{menu}");
    }
    driver.tap(Key::Escape);
    assert!(!driver.scan().preview.is_active());
}

#[test]
fn the_click_that_closes_a_menu_does_not_carve() {
    let mut driver = Driver::on(&Scratch::new(), &plates());
    driver.tap(Key::Num2);
    driver.click("Help");
    driver.drag(AXIAL, &[[12.0, 32.0, 20.0]]);
    assert!(driver.history().is_empty());
    driver.drag(AXIAL, &[[12.0, 32.0, 20.0]]);
    assert_eq!(driver.history().len(), 1);
}

#[test]
fn views_and_panels_are_resized_by_dragging_and_no_brush_hears_of_it() {
    let scratch = Scratch::new();
    let mut driver = Driver::on(&scratch, &plates());
    driver.scan().brush.radius_mm = 60.0;
    driver.tap(Key::Num2);
    let sizes = |driver: &mut Driver| ViewId::ALL.map(|id| driver.view(id).rect.size());
    let before = sizes(&mut driver);
    let middle = driver.find("Middle of the views").center();
    drag(&mut driver, middle, middle + vec2(60.0, -100.0));
    let signs = [[1.0, -1.0], [-1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    for ((before, after), [x, y]) in before.into_iter().zip(sizes(&mut driver)).zip(signs) {
        assert!((after - before - vec2(60.0 * x, 100.0 * y)).length() < 2.0, "{before} {after}");
    }
    let divider = driver.find("Divider of the rows").left_center() + vec2(30.0, 0.0);
    drag(&mut driver, divider, divider - vec2(0.0, 900.0));
    assert!(sizes(&mut driver).iter().all(|size| size.y > 80.0));

    let [tools, display] = driver.app().services.settings.panel_widths;
    drag(&mut driver, pos2(BORDER + tools + 2.0, 500.0), pos2(BORDER + 330.0, 500.0));
    drag(&mut driver, pos2(1280.0 - BORDER - display - 2.0, 500.0), pos2(1270.0, 500.0));
    assert!(driver.history().is_empty());
    driver.choose(&["File", "Quit"]);
    drop(driver);
    let mut driver = Driver::launch(options(&scratch, scratch.path("scan.nii")));
    assert_eq!(driver.app().services.settings.panel_widths, [330.0, PANEL_WIDTHS[0]]);
    assert!((driver.view(ViewId::ALL[0]).rect.left() - BORDER - 330.0).abs() < 5.0);
}

const PANEL_MARGIN: f32 = 10.0;
const WINDOW: Rect = Rect { min: Pos2::ZERO, max: pos2(1320.0, 1200.0) };

/// Each control and text that starts in the side panels, with its role.
fn controls(driver: &Driver, width: f32) -> Vec<(Role, String, Rect)> {
    use Role::*;
    let roles = [Button, CheckBox, ComboBox, Label, RadioButton, Slider, SpinButton, TextInput];
    let is_control = move |node: &AccessKitNode| roles.contains(&node.role()) && node.has_bounds();
    let described = driver.harness.query_all_by(is_control).map(|found| {
        let node = found.accesskit_node();
        (node.role(), node.label().or(node.value()).unwrap_or_default(), found.rect())
    });
    let is_in_panel = |rect: &Rect| {
        (40.0..WINDOW.bottom() - 40.0).contains(&rect.top())
            && !(BORDER + width..WINDOW.right() - BORDER - width).contains(&rect.left())
    };
    described.filter(|(_, _, rect)| is_in_panel(rect)).collect()
}

fn overflowing(driver: &mut Driver, width: f32) -> Vec<String> {
    driver.frame([egui::Event::PointerGone]);
    let sticks_out = |rect: &Rect| {
        let edge = BORDER + width;
        let edge = if rect.left() < edge { edge } else { WINDOW.right() - BORDER };
        rect.right() > edge - PANEL_MARGIN + 0.5
    };
    let controls = controls(driver, width).into_iter().filter(|(_, _, rect)| sticks_out(rect));
    controls
        .map(|(role, text, rect)| format!("{role:?} {text:?} ends at {}", rect.right()))
        .collect()
}

#[test]
fn no_control_of_any_tool_or_tab_leaves_its_panel() {
    let scratch = Scratch::new();
    // These voxels give the longest numbers: 0.0200 mL, and values with exponents.
    let grid = Grid::with_spacing([24, 24, 24], [1.0, 1.0, 2.0]).unwrap();
    let value = |[x, y, _]: [usize; 3]| (x as f64 - y as f64) * 1.2345e-9;
    let scan = Volume::from_fn(grid, Encoding::F32, value);
    let mut options = options(&scratch, scenes::write(&scratch, "scan.nii", &scan));
    let labels = Volume::from_fn(grid, Encoding::U8, |[x, _, _]| (x / 8) as f64);
    options.open.labels = Some(scenes::write(&scratch, "seg.nii", &labels));
    scratch.write("seg.names.txt", format!("1 0 0 0 1 1 1 \"{}\"\n", "a_long_name_".repeat(9)));
    let mut driver = Driver::launch(options);
    driver.document().lock_scan(false);
    driver.scan().layout.maximised = Some(AXIAL);
    driver.harness.set_size(WINDOW.size());
    driver.settle();
    driver.choose(&["Masking", "A range"]);
    driver.scan().scope.masking.values = Some([-1.2345e-8, 1.2345e-8]);

    let mut faults = BTreeSet::new();
    let [narrow, wide] = PANEL_WIDTHS;
    driver.app().services.settings.panel_widths = [narrow; 2];
    for tool in driver.app().tool_names() {
        driver.app().request(Request::ChooseTool(tool));
        for layer in [Layer::Scan, Layer::Labels] {
            driver.scan().subject.layer = layer;
            driver.settle();
            assert_eq!(driver.app().tool_name(), tool);
            let options = driver.find("Filter").bottom()..=driver.find("Masking").top();
            faults.extend(walk(&mut driver, narrow, Rect::from_x_y_ranges(0.0..=narrow, options)));
        }
    }
    driver.choose(&["Islands", "Remove small islands"]);
    driver.type_number("Under", "0.02");
    faults.extend(overflowing(&mut driver, narrow));
    driver.tap(Key::Num1);
    for width in [narrow, wide] {
        driver.app().services.settings.panel_widths = [width; 2];
        driver.settle();
        let panel = WINDOW.with_min_x(WINDOW.right() - BORDER - width);
        for tab in ["Labels", "Slices", "3D view"] {
            let mut controls = controls(&driver, width).into_iter();
            let tab = controls.find(|(_, name, at)| name == tab && panel.contains_rect(*at));
            driver.drag_with(PointerButton::Primary, &[tab.unwrap().2.center()]);
            let clicked = if width == narrow { panel } else { Rect::NOTHING };
            faults.extend(walk(&mut driver, width, clicked));
        }
    }
    driver.app().services.settings.panel_widths = [narrow; 2];
    // Wait, or the last click and the next two would count as a triple click.
    (0..40).for_each(|_| driver.frame([]));
    let plot = driver.find("Transfer function").center();
    let click = [true, false].map(|pressed| driver.button(PointerButton::Primary, plot, pressed));
    driver.frame([egui::Event::PointerMoved(plot)]);
    driver.frame(click.clone());
    driver.frame(click);
    driver.settle();
    assert!(driver.shows("Point value"));
    faults.extend(overflowing(&mut driver, narrow));
    assert!(faults.is_empty(), "{faults:#?}");
}

/// What overflows at first, and after a click on each radio button and check box in an area, since
/// they bring further controls.
fn walk(driver: &mut Driver, width: f32, area: Rect) -> Vec<String> {
    let mut faults = overflowing(driver, width);
    for index in 0.. {
        let mut choices = controls(driver, width).into_iter().filter(|(role, name, at)| {
            let is_choice = matches!(role, Role::RadioButton | Role::CheckBox);
            is_choice && area.contains(at.left_center()) && !name.starts_with("Show ")
        });
        let Some((_, _, choice)) = choices.nth(index) else { break };
        driver.drag_with(PointerButton::Primary, &[choice.left_center() + vec2(8.0, 0.0)]);
        faults.extend(overflowing(driver, width));
    }
    faults
}
