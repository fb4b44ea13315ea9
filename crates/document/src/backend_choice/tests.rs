use std::time::{Duration, Instant};

use voxcarve_edit::Backend::{self, Auto, Cpu, Cuda};
use voxcarve_edit::{Action, Edit, Frames, Recipe, Region};
use voxcarve_volume::Grid;

use super::*;

fn scan(edge: usize) -> ScanSize {
    let grid = Grid::with_spacing([edge; 3], [1.0; 3]).unwrap();
    ScanSize { grid, frame_count: 1, texel_bytes: 2 }
}

fn recipe(region: Region, action: Action) -> Recipe {
    Recipe::new(vec![Edit::new("", region, action)])
}

fn threshold() -> Recipe {
    recipe(!Region::at_least(200.0), Action::Set(-1024.0))
}

fn median() -> Recipe {
    recipe(Region::All, Action::Median)
}

fn margin_of(region: Region) -> Recipe {
    recipe(Region::Grow { of: Box::new(region), mm: 5.0 }, Action::Set(0.0))
}

fn starts_cuda(recipe: &Recipe, edge: usize, threads: usize, scans: usize) -> bool {
    let estimate = Estimate::new(recipe, None, &scan(edge), threads);
    BatchChooser::default().should_start_cuda(estimate, scans, 0.0)
}

/// Runs a batch by a clock of its own, and returns where each scan ran.
fn batch(estimate: Estimate, actual: Estimate, scans: usize) -> Vec<Backend> {
    let mut chooser = BatchChooser::default();
    let mut now = Instant::now();
    let edit = |scans_left| {
        if chooser.should_start_cuda(estimate, scans_left, 0.0) {
            chooser.note_cuda_start(now);
        }
        let (ran_on, seconds) = match chooser.backend_for(estimate, now) {
            Cpu => (Cpu, actual.cpu_seconds),
            _ => (Cuda, actual.cuda_seconds),
        };
        chooser.note_time(estimate, ran_on, seconds);
        now += Duration::from_secs_f64(seconds);
        ran_on
    };
    (1..=scans).rev().map(edit).collect()
}

fn times(cpu_seconds: f64, cuda_seconds: f64) -> Estimate {
    Estimate { cpu_seconds, cuda_seconds }
}

#[test]
fn one_scan_goes_to_the_gpu_only_for_slow_edits() {
    let seeds = recipe(Region::All, Action::GrowSeeds { margin_mm: 20.0, background: None });
    for threads in [2, 16, 64] {
        assert!(!starts_cuda(&threshold(), 512, threads, 1));
        assert!(!starts_cuda(&median(), 128, threads, 1));
        assert!(starts_cuda(&median(), 768, threads, 1));
        assert!(starts_cuda(&seeds, 768, threads, 1));
        assert!(!starts_cuda(&Recipe::default(), 512, threads, 1_000_000));
    }
}

#[test]
fn threads_scans_and_frames_count() {
    let margin = margin_of(Region::at_least(200.0));
    assert!(starts_cuda(&margin, 512, 1, 1));
    assert!(!starts_cuda(&margin, 512, 16, 1));
    assert!(starts_cuda(&margin, 512, 16, 20));
    // Here the bus is slower than the CPU, however many scans there are.
    assert!(!starts_cuda(&threshold(), 512, 16, 1_000_000));

    let series = ScanSize { frame_count: 200, ..scan(128) };
    let starts_for = |frames| {
        let estimate = Estimate::new(&median(), Some(frames), &series, 16);
        BatchChooser::default().should_start_cuda(estimate, 1, 0.0)
    };
    assert!(starts_for(Frames::All));
    assert!(!starts_for(Frames::One(7)));
}

#[test]
fn a_small_region_and_a_short_reach_cost_little() {
    let ball = || Region::ball([100.0; 3], 20.0);
    let bone_in_ball = Region::And(vec![Region::at_least(200.0), ball()]);
    assert!(!starts_cuda(&recipe(bone_in_ball, Action::Median), 512, 1, 1));
    assert!(!starts_cuda(&margin_of(ball()), 512, 1, 1));
    assert!(starts_cuda(&recipe(!ball(), Action::Median), 512, 1, 1));

    let gaussian = |sigma_mm| recipe(Region::All, Action::Smooth { sigma_mm });
    assert!(!starts_cuda(&gaussian(1.0), 512, 16, 1));
    assert!(starts_cuda(&gaussian(40.0), 512, 16, 1));
}

#[test]
fn slow_reading_hides_the_start() {
    let mut chooser = BatchChooser::default();
    let estimate = times(0.4, 0.1);
    assert!(!chooser.should_start_cuda(estimate, 1, 0.1));
    assert!(chooser.should_start_cuda(estimate, 1, 1.0));

    let start = Instant::now();
    chooser.note_cuda_start(start);
    assert!(!chooser.should_start_cuda(estimate, 1, 1.0));
    assert_eq!(chooser.backend_for(estimate, start + Duration::from_millis(100)), Cpu);
    assert_eq!(chooser.backend_for(estimate, start + Duration::from_secs(1)), Auto);
}

#[test]
fn the_cpu_works_while_cuda_starts_unless_waiting_is_quicker() {
    let quick = times(0.25, 0.1);
    assert_eq!(batch(quick, quick, 6), [Cpu, Cpu, Cuda, Cuda, Cuda, Cuda]);
    let slow = times(2.0, 0.1);
    assert_eq!(batch(slow, slow, 2), [Cuda, Cuda]);
}

#[test]
fn measured_times_overrule_the_estimate() {
    assert_eq!(batch(times(0.05, 0.1), times(2.0, 0.1), 3), [Cpu, Cuda, Cuda]);
    // The first time on the GPU proves nothing, so it gets a second.
    assert_eq!(batch(times(1.0, 0.1), times(1.0, 3.0), 4), [Cuda, Cuda, Cpu, Cpu]);
}

#[test]
fn a_tiny_scan_says_little_about_a_large_one() {
    let mut chooser = BatchChooser::default();
    chooser.note_time(times(1e-6, 3e-3), Cpu, 1e-3);
    assert!(!chooser.should_start_cuda(times(0.05, 0.1), 100, 0.0));
}

#[test]
fn calls_go_to_the_gpu_once_they_have_repaid_its_start() {
    let chooser = CallChooser::new();
    let [quicker_on_cpu, quicker_on_gpu] = [times(0.05, 0.1), times(0.35, 0.1)];
    assert!((0..100).all(|_| chooser.backend_for(quicker_on_cpu) == Cpu));
    assert_eq!([(); 4].map(|()| chooser.backend_for(quicker_on_gpu)), [Cpu, Cpu, Auto, Auto]);
    assert_eq!(chooser.backend_for(quicker_on_cpu), Cpu);
    assert_eq!(CallChooser::new().backend_for(times(2.0, 0.1)), Auto);
}
