//! The application at 1280x720 in a headless context, driven by synthetic input.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui::{
    Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, Rect, Role, TextureId, vec2,
};
use egui_kittest::Harness;
use egui_kittest::kittest::{AccessKitNode, NodeT, Queryable};
use glow::HasContext;
use voxcarve_canvas::{Canvas, ViewId};
use voxcarve_document::{Destinations, Document, OpenRequest};
use voxcarve_edit::{Backend, Layer};
use voxcarve_gl::HeadlessContext;
use voxcarve_raycast::{TransferFunction, TransferPoint};
use voxcarve_viewer::app::{App, Launch, LaunchOptions, Program};
use voxcarve_viewer::request::Request;
use voxcarve_viewer::scan::OpenScan;
use voxcarve_viewer::settings::{Layout, Places};
use voxcarve_viewer::tasks::OpenScanFile;
use voxcarve_viewer::view_space::ViewFrame;
use voxcarve_volume::{Volume, WorldAxis};

use super::scenes;
use crate::support::{Scratch, headless};

pub const AXIAL: ViewId = ViewId::Slice(WorldAxis::Axial);
pub const CORONAL: ViewId = ViewId::Slice(WorldAxis::Coronal);
pub const CTRL: Modifiers = Modifiers::CTRL.plus(Modifiers::COMMAND);

/// Fields drop in order, and the context must go after the application.
pub struct Driver {
    pub harness: Harness<'static, Option<Program>>,
    modifiers: Modifiers,
    pub context: HeadlessContext,
}

/// Opens a scan, with settings and journals in the scratch folder, saving to its `out.nii`.
pub fn options(scratch: &Scratch, scan: impl Into<PathBuf>) -> LaunchOptions {
    LaunchOptions {
        open: OpenRequest::scan(scan),
        overlays: Vec::new(),
        destinations: Destinations { scan: Some(scratch.path("out.nii")), labels: None },
        layout: Layout::Quad,
        backend: Backend::Auto,
        places: Places {
            settings_file: Some(scratch.path("settings.json")),
            journal_folder: Some(scratch.path("journals")),
        },
    }
}

impl Driver {
    pub fn launch(options: LaunchOptions) -> Self {
        Self::start(Launch::new(options))
    }

    pub fn start(launch: Launch) -> Self {
        let context = headless();
        let gl = context.gl().clone();
        let mut launch = Some(launch);
        let harness = Harness::builder()
            .with_size(vec2(1280.0, 720.0))
            .with_step_dt(1.0 / 60.0)
            .with_max_steps(1)
            .with_context_setup(voxcarve_viewer::ui::theme::install)
            .build_ui_state(
                move |ui, program: &mut Option<Program>| {
                    let start = || Program::new(&gl, ui.ctx(), launch.take().unwrap());
                    program.get_or_insert_with(start).ui(ui).unwrap();
                },
                None,
            );
        let mut driver = Self { harness, modifiers: Modifiers::NONE, context };
        driver.until("the scan", |driver| driver.program().app().is_some());
        driver.settle();
        driver
    }

    /// Opens a volume as `scan.nii`, in a 3D view that shows values over 100 as solid.
    pub fn on(scratch: &Scratch, volume: &Volume) -> Self {
        let mut driver = Self::launch(options(scratch, scenes::write(scratch, "scan.nii", volume)));
        driver.show_solids();
        driver
    }

    /// Opens files of the scratch folder with only a slice to draw, and no place to save them.
    pub fn on_axial_slice(scratch: &Scratch, file: &str, labels: Option<&str>) -> Self {
        let mut options = options(scratch, scratch.path(file));
        options.open.labels = labels.map(|labels| scratch.path(labels));
        options.destinations.scan = None;
        let mut driver = Self::launch(options);
        driver.scan().layout.maximised = Some(AXIAL);
        driver.settle();
        driver
    }

    pub fn show_solids(&mut self) {
        let points = [(90.0, 0.0), (110.0, 1.0)];
        let points = points.map(|(value, opacity)| TransferPoint::new(value, [0.9; 3], opacity));
        let view = &mut self.canvas().view;
        view.transfer = TransferFunction::new(points.to_vec());
        view.transfer.thickness_mm = 0.1;
        view.camera.orthographic = true;
        view.lighting.occlusion = false;
        view.lighting.shadows = false;
        // A scene of a few flat values opens as an atlas, whose colours would pass for labels.
        self.canvas().slice_style.colours_by_number = false;
        self.scan().brush.radius_mm = 4.0;
        self.scan().brush.label_radius_mm = 4.0;
        self.settle();
    }

    pub fn program(&mut self) -> &mut Program {
        self.harness.state_mut().as_mut().unwrap()
    }

    pub fn app(&mut self) -> &mut App {
        self.program().app().unwrap()
    }

    pub fn scan(&mut self) -> &mut OpenScan {
        self.app().scan()
    }

    pub fn document(&mut self) -> &mut Document {
        &mut self.canvas().document
    }

    /// Begins to open another scan, as its line in Open recent would.
    pub fn open(&mut self, path: PathBuf) {
        self.app().request(Request::start(OpenScanFile::new(OpenRequest::scan(path))));
    }

    pub fn canvas(&mut self) -> &mut Canvas {
        &mut self.scan().canvas
    }

    pub fn view(&mut self, id: ViewId) -> ViewFrame {
        self.scan().view(id).expect("the view shows")
    }

    /// Where a world point shows in a view.
    pub fn at(&mut self, id: ViewId, world_mm: [f64; 3]) -> Pos2 {
        self.view(id).project(world_mm.into()).unwrap()
    }

    /// The committed voxels.
    pub fn voxels(&mut self, layer: Layer) -> Volume {
        self.canvas().document.raw_editor().unwrap().snapshot(layer).unwrap()
    }

    /// A voxel as it shows, previews included.
    pub fn value(&mut self, voxel: [usize; 3]) -> f64 {
        self.canvas().document.raw_editor().unwrap().value_at(Layer::Scan, voxel).unwrap()
    }

    pub fn history(&mut self) -> Vec<String> {
        let history = self.document().history();
        history.steps()[..history.steps_done()].iter().map(|step| step.name.clone()).collect()
    }

    pub fn notices(&mut self) -> String {
        self.app().services.notices.texts().collect::<Vec<_>>().join("\n")
    }

    /// One frame that gets all of these events.
    pub fn frame(&mut self, events: impl IntoIterator<Item = Event>) {
        self.harness.input_mut().events.extend(events);
        self.harness.step();
        self.check_painted_textures();
    }

    /// The window paints after the frame has ended, so every picture must still exist then.
    fn check_painted_textures(&self) {
        for clipped in &self.harness.output().shapes {
            if let TextureId::User(name) = clipped.shape.texture_id() {
                let texture = glow::NativeTexture((name as u32).try_into().unwrap());
                // SAFETY: the context is current, and this only looks a name up.
                let exists = unsafe { self.context.gl().is_texture(texture) };
                assert!(exists, "texture {name} was deleted before it could be painted");
            }
        }
    }

    /// Draws frames until something holds.
    #[track_caller]
    pub fn until(&mut self, what: &str, mut holds: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < Duration::from_secs(120), "waited in vain for {what}");
            self.frame([]);
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Draws frames until no job or edit is running and dialogs have their places.
    #[track_caller]
    pub fn settle(&mut self) {
        self.frame([]);
        self.until("work to end", |driver| !driver.app().is_computing());
        self.frame([]);
    }

    /// Holds these modifiers, and no others, from now on.
    pub fn hold(&mut self, modifiers: Modifiers) {
        self.modifiers = modifiers;
        self.frame([Event::ModifiersChanged(modifiers)]);
    }

    pub fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.frame([true, false].map(|pressed| key_event(modifiers, key, pressed)));
        self.settle();
    }

    /// A key with no modifier.
    pub fn tap(&mut self, key: Key) {
        self.key(Modifiers::NONE, key);
    }

    pub fn button(&self, button: PointerButton, pos: Pos2, pressed: bool) -> Event {
        Event::PointerButton { pos, button, pressed, modifiers: self.modifiers }
    }

    pub fn press(&mut self, pos: Pos2) {
        self.frame([Event::PointerMoved(pos), self.button(PointerButton::Primary, pos, true)]);
    }

    pub fn release(&mut self, pos: Pos2) {
        self.frame([self.button(PointerButton::Primary, pos, false)]);
        self.settle();
    }

    /// Presses at the first point, moves through the others a frame each, and releases.
    pub fn drag_with(&mut self, button: PointerButton, path: &[Pos2]) {
        self.frame([Event::PointerMoved(path[0])]);
        self.frame([self.button(button, path[0], true)]);
        path[1..].iter().for_each(|&pos| self.frame([Event::PointerMoved(pos)]));
        self.frame([self.button(button, path[path.len() - 1], false)]);
        self.settle();
    }

    /// A left drag over world points; one point is a click.
    pub fn drag(&mut self, id: ViewId, path_mm: &[[f64; 3]]) {
        let path: Vec<_> = path_mm.iter().map(|&point| self.at(id, point)).collect();
        self.drag_with(PointerButton::Primary, &path);
    }

    pub fn wheel(&mut self, pos: Pos2, notches: f32) {
        let wheel = Event::MouseWheel {
            unit: MouseWheelUnit::Line,
            delta: vec2(0.0, notches),
            phase: egui::TouchPhase::Move,
            source: egui::MouseWheelSource::Wheel,
            modifiers: self.modifiers,
        };
        self.frame([Event::PointerMoved(pos), wheel]);
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// Where the control with this name is. Of several, it is the last, which is on top.
    #[track_caller]
    pub fn find(&self, name: &str) -> Rect {
        let starts_with_name =
            |label: String| label == name || label.starts_with(&format!("{name} "));
        let named = self.harness.query_all_by_label_contains(name).filter(|node| {
            let node = node.accesskit_node();
            node.role() != Role::Label
                && node.has_bounds()
                && node.label().is_some_and(starts_with_name)
        });
        let exact =
            |node: &egui_kittest::Node| node.accesskit_node().label().as_deref() == Some(name);
        named.max_by_key(exact).unwrap_or_else(|| panic!("no control is named {name}")).rect()
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.drag_with(PointerButton::Primary, &[self.find(name).center()]);
    }

    /// Clicks one after another, as through a menu or a drop-down list.
    #[track_caller]
    pub fn choose(&mut self, names: &[&str]) {
        for name in names {
            self.click(name);
        }
    }

    /// The first control of a kind in the row with this label.
    #[track_caller]
    pub fn beside(&self, label: &str, role: Role) -> Rect {
        let has_text = |node: &AccessKitNode| {
            node.role() == Role::Label && node.value().as_deref() == Some(label)
        };
        let name = self.harness.query_all_by(has_text).next_back();
        let name = name.unwrap_or_else(|| panic!("no row is labelled {label}")).rect();
        let controls = self.harness.query_all_by_role(role).map(|node| node.rect());
        let in_row = controls
            .filter(|at| at.y_range().contains(name.center().y) && at.left() >= name.right());
        in_row.min_by(|a, b| a.left().total_cmp(&b.left())).expect("the row has such a control")
    }

    /// Types into the number of the row with this label.
    #[track_caller]
    pub fn type_number(&mut self, label: &str, text: &str) {
        self.drag_with(PointerButton::Primary, &[self.beside(label, Role::SpinButton).center()]);
        self.enter(text);
    }

    /// Replaces the focused field's text, and presses Enter.
    pub fn enter(&mut self, text: &str) {
        self.key(CTRL, Key::A);
        self.frame([Event::Text(text.to_owned())]);
        self.tap(Key::Enter);
    }

    /// Answers the file dialog.
    pub fn enter_path(&mut self, path: &Path) {
        self.enter(path.to_str().unwrap());
    }
}

pub fn key_event(modifiers: Modifiers, key: Key, pressed: bool) -> Event {
    Event::Key { key, physical_key: None, pressed, repeat: false, modifiers }
}
