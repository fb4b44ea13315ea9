//! GL objects outside their context, and errors that are someone else's.

use std::sync::Mutex;

use glow::HasContext;
use voxcarve_gl::{
    ComputeProgram, Gl, GlError, ImageFormat, Sampler, Texture2d, VolumeTexture, check_errors,
};

use super::rig::{cubes, speckled};
use crate::support::headless;

/// One object of each kind. They get the same GL names in every new context.
struct Objects {
    volume: VolumeTexture,
    picture: Texture2d,
    sampler: Sampler,
    program: ComputeProgram,
}

impl Objects {
    fn new(gl: &Gl) -> Self {
        let shader = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() {}";
        Self {
            volume: VolumeTexture::from_volume(gl, &speckled(cubes([4; 3]))).unwrap(),
            picture: Texture2d::new(gl, ImageFormat::R8, [1, 1], Some(&[7])).unwrap(),
            sampler: Sampler::nearest(gl).unwrap(),
            program: ComputeProgram::new(gl, shader).unwrap(),
        }
    }

    fn assert_refused(&mut self, refusal: &GlError) {
        let scan = speckled(cubes([4; 3]));
        assert_eq!(&self.volume.read().unwrap_err(), refusal);
        assert_eq!(
            &self.volume.write_box(&scan.grid().bounds(), scan.texels()).unwrap_err(),
            refusal
        );
        assert_eq!(&self.picture.read([0; 2], [1; 2]).unwrap_err(), refusal);
        assert_eq!(&self.picture.respecify([2; 2], None).unwrap_err(), refusal);
    }

    fn assert_alive(&self) {
        let gl = self.volume.gl();
        assert_eq!(&self.volume.read().unwrap(), speckled(cubes([4; 3])).texels());
        assert_eq!(self.picture.read([0; 2], [1; 2]).unwrap(), [7]);
        self.program.begin().sample_volume(0, &self.volume, &self.sampler).dispatch([1; 3]);
        check_errors(gl, "using every object").unwrap();
    }
}

#[test]
fn objects_leave_their_namesakes_in_another_context_alone() {
    // The first context is dropped at once, so the second may well reuse its address.
    let mut strangers = Objects::new(headless().gl());
    strangers.assert_refused(&GlError::NoCurrentContext);
    let context = headless();
    let objects = Objects::new(context.gl());
    assert_eq!(strangers.volume.name(), objects.volume.name());
    strangers.assert_refused(&GlError::OtherContext);
    drop(strangers);
    objects.assert_alive();

    let name = objects.volume.handle();
    drop(objects);
    // SAFETY: the context is current.
    assert!(!unsafe { context.gl().is_texture(name) });
}

#[test]
fn objects_can_be_dropped_on_another_thread() {
    let context = headless();
    let mut strangers = Objects::new(context.gl());
    let elsewhere = std::thread::spawn(move || {
        let other = headless();
        let objects = Objects::new(other.gl());
        strangers.assert_refused(&GlError::OtherContext);
        drop(strangers);
        objects.assert_alive();
    });
    elsewhere.join().unwrap();
}

/// Sets GL's error flag, as a careless host does.
fn leave_an_error(gl: &Gl) {
    // SAFETY: the context is current, and GL refuses the number.
    unsafe { gl.line_width(-1.0) };
}

#[test]
fn an_earlier_error_is_not_blamed_on_a_texture() {
    let context = headless();
    let gl = context.gl();
    let scan = speckled(cubes([4; 3]));
    leave_an_error(gl);
    let mut objects = Objects::new(gl);
    leave_an_error(gl);
    objects.volume.write_box(&scan.grid().bounds(), scan.texels()).unwrap();
    leave_an_error(gl);
    assert_eq!(&objects.volume.read().unwrap(), scan.texels());
    leave_an_error(gl);
    objects.picture.respecify([2, 1], Some(&[3, 4])).unwrap();
    leave_an_error(gl);
    assert_eq!(objects.picture.read([1, 0], [1, 1]).unwrap(), [4]);
}

static LOGGED: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Logger;

impl log::Log for Logger {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        LOGGED.lock().unwrap().push(format!("{} {}", record.level(), record.args()));
    }

    fn flush(&self) {}
}

#[test]
fn the_drivers_messages_are_logged_a_few_times() {
    // A logger lasts as long as its process, so this test runs itself alone in another.
    const IS_CHILD: &str = "VOXCARVE_TEST_HAS_A_LOGGER";
    if std::env::var_os(IS_CHILD).is_none() {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        command.arg("the_drivers_messages_are_logged_a_few_times").env(IS_CHILD, "1");
        let report = String::from_utf8(command.output().unwrap().stdout).unwrap();
        assert!(report.contains("ok. 1 passed"), "{report}");
        return;
    }
    log::set_logger(&Logger).unwrap();
    log::set_max_level(log::LevelFilter::Info);
    let context = headless();
    for _ in 0..10 {
        leave_an_error(context.gl());
    }
    Objects::new(context.gl()).assert_alive();
    voxcarve_gl::finish(context.gl());

    let logged = LOGGED.lock().unwrap().clone();
    let count = |start| logged.iter().filter(|line| line.starts_with(start)).count();
    assert_eq!(count("INFO OpenGL 4."), 1, "{logged:#?}");
    assert_eq!(count("ERROR driver message"), 3, "{logged:#?}");
    assert_eq!(count("WARN an earlier OpenGL call left the error 0x0501"), 1, "{logged:#?}");
}
