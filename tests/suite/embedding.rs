//! The example of a host with its own renderer.

#[allow(dead_code, reason = "it brings a `main`")]
#[path = "../../crates/edit/examples/own_renderer.rs"]
mod own_renderer;

use own_renderer::EDGE;
use voxcarve_edit::Backend;

fn the_hole_shows_in_the_hosts_next_frame(backend: Backend) {
    let context = crate::support::headless();
    let [before, after] = own_renderer::drill(context.gl(), backend).unwrap();
    assert!(before[50 * EDGE + 80] > 200);
    for (at, (before, after)) in before.into_iter().zip(after).enumerate() {
        let is_in_hole = (at % EDGE).abs_diff(80).pow(2) + (at / EDGE).abs_diff(50).pow(2) < 199;
        assert_eq!(after, if is_in_hole { 0 } else { before }, "pixel {at}");
    }
}
on_each_backend!(the_hole_shows_in_the_hosts_next_frame);
