//! Taking times, and printing them.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use voxcarve_edit::interop::Device;
use voxcarve_volume::Volume;

/// A row stops early after this long, so that a slow machine finishes too.
const TIME_PER_ROW: Duration = Duration::from_secs(4);

/// Counts up to `count`, or until the row's time is spent, but at least to 3.
pub fn repeats(count: usize) -> impl Iterator<Item = usize> {
    let start = Instant::now();
    (0..count).take_while(move |&done| done < 3 || start.elapsed() < TIME_PER_ROW)
}

#[derive(Default)]
pub struct Samples(Vec<f64>);

impl Samples {
    pub fn time<T>(&mut self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let start = Instant::now();
        let value = work()?;
        self.0.push(start.elapsed().as_secs_f64() * 1e3);
        Ok(value)
    }

    pub fn push(&mut self, ms: f64) {
        self.0.push(ms);
    }
}

#[derive(Serialize)]
struct Timing {
    median_ms: f64,
    p99_ms: f64,
    samples: usize,
    /// The Dice score of the labels that were made, against the reference labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    dice: Option<f64>,
}

/// The card's memory in use.
#[derive(Serialize)]
pub struct Memory {
    scan_bytes: usize,
    /// After the first frame: the scan, the ray caster's tables, the frame buffers and the code.
    at_rest_bytes: usize,
    /// The memory at rest, plus the most that any one operation added to it.
    peak_bytes: Option<usize>,
    #[serde(skip)]
    gauge: (&'static Device, usize),
}

impl Memory {
    pub fn new(gpu: &'static Device, scan: &Volume) -> Result<Self> {
        let gauge = (gpu, gpu.memory()?.0);
        let scan_bytes = scan.texels().as_bytes().len();
        Ok(Self { scan_bytes, at_rest_bytes: 0, peak_bytes: None, gauge })
    }

    pub fn measure_at_rest(&mut self) -> Result<()> {
        let (gpu, free_at_first) = self.gauge;
        self.at_rest_bytes = free_at_first.saturating_sub(gpu.memory()?.0);
        Ok(())
    }

    pub fn set_operation_peak(&mut self, bytes: usize) {
        self.peak_bytes = Some(self.at_rest_bytes + bytes);
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scans = |bytes: usize| bytes as f64 / self.scan_bytes as f64;
        write!(out, "GPU memory: {:.2} times the scan at rest", scans(self.at_rest_bytes))?;
        self.peak_bytes.iter().try_for_each(|&peak| write!(out, ", and {:.2} at most", scans(peak)))
    }
}

#[derive(Serialize)]
pub struct Report {
    card: String,
    pub path: String,
    threads: usize,
    dims: [usize; 3],
    picture: [u32; 2],
    timings: BTreeMap<String, Timing>,
    pub gpu_memory: Option<Memory>,
    pub gzip_bytes: Option<u64>,
    /// What was left out, and why.
    pub not_run: Vec<&'static str>,
}

impl Report {
    pub fn new(card: String, scan: &Volume, picture: [u32; 2]) -> Self {
        let threads = rayon::current_num_threads();
        let dims = scan.grid().dims();
        Self {
            card,
            path: String::new(),
            threads,
            dims,
            picture,
            timings: BTreeMap::new(),
            gpu_memory: None,
            gzip_bytes: None,
            not_run: Vec::new(),
        }
    }

    /// Adds a row, unless there are no samples.
    pub fn add(&mut self, name: impl Into<String>, Samples(mut ms): Samples) {
        ms.sort_by(f64::total_cmp);
        if !ms.is_empty() {
            let at =
                |percent: usize| (ms[(ms.len() * percent).div_ceil(100) - 1] * 1e3).round() / 1e3;
            self.timings.insert(
                name.into(),
                Timing { median_ms: at(50), p99_ms: at(99), samples: ms.len(), dice: None },
            );
        }
    }

    pub fn add_with_dice(&mut self, name: &str, samples: Samples, dice: f64) {
        self.add(name, samples);
        if let Some(timing) = self.timings.get_mut(name) {
            timing.dice = Some((dice * 1e4).round() / 1e4);
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [nx, ny, nz] = self.dims;
        let [width, height] = self.picture;
        writeln!(out, "{}; edit path: {}; {} threads", self.card, self.path, self.threads)?;
        writeln!(out, "{nx} x {ny} x {nz} voxels, {width} x {height} pixels\n")?;
        write!(out, "{:<32}{:>12}{:>12}{:>9}", "", "median ms", "p99 ms", "samples")?;
        if self.timings.values().any(|timing| timing.dice.is_some()) {
            write!(out, "{:>8}", "Dice")?;
        }
        for (name, Timing { median_ms, p99_ms, samples, dice }) in &self.timings {
            write!(out, "\n{name:<32}{median_ms:>12.3}{p99_ms:>12.3}{samples:>9}")?;
            dice.iter().try_for_each(|dice| write!(out, "{dice:>8.3}"))?;
        }
        self.not_run.iter().try_for_each(|rows| write!(out, "\n\nNot run: {rows}"))?;
        self.gpu_memory.iter().try_for_each(|memory| write!(out, "\n\n{memory}"))
    }
}
