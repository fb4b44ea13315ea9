//! The one pass that writes voxels. The twin of kernels/edit.cuh.

use std::array::from_fn;

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;
use voxcarve_volume::{BRICK_EDGE, Encoding, Texel};

use super::layer::{Brick, BrickReader, Pool, Row, View, jobs_of_slab, read_brick, row_at};
use super::selection::{Selector, Voxels, bits_where, greater, lesser};
use crate::Layer;
use crate::backend::{Job, NO_SLOT, Pass, Report, Target, Write};
use crate::plan::ScanInfo;

/// What a layer's texels mean, in the form that the kernels use.
#[derive(Clone, Copy)]
pub struct Codec {
    order_flip: u32,
    is_integer: bool,
    least: f32,
    greatest: f32,
}

impl Codec {
    pub fn new(encoding: Encoding) -> Self {
        let [least, greatest] = encoding.limits();
        Self {
            order_flip: encoding.order_flip(),
            is_integer: encoding.is_integer(),
            least,
            greatest,
        }
    }

    #[inline]
    pub fn decode<T: Texel>(&self, texel: T) -> f32 {
        match size_of::<T>() {
            4 => f32::from_bits(texel.into()),
            _ => (texel.into() ^ self.order_flip) as i32 as f32 + self.least,
        }
    }

    /// Rounds and clamps to what a texel can hold.
    #[inline]
    fn nearest<T: Texel>(&self, value: f32) -> f32 {
        let value = lesser(greater(value, self.least), self.greatest);
        match size_of::<T>() {
            4 if self.is_integer => value.round_ties_even() + 0.0,
            4 => value + 0.0,
            _ => (value + NO_FRACTION) - NO_FRACTION,
        }
    }

    #[inline]
    fn encode<T: Texel>(&self, stored: f32) -> T {
        T::from_bits(match size_of::<T>() {
            4 => stored.to_bits(),
            _ => (stored - self.least + NO_FRACTION).to_bits() ^ self.order_flip,
        })
    }

    #[inline(always)]
    fn blend<T: Texel>(&self, old_texel: T, target: f32, weight: f32, is_exact: bool) -> T {
        let is_float = size_of::<T>() == 4;
        if is_float && weight >= 1.0 && is_exact {
            return T::from_bits(target.to_bits());
        }
        let old = self.decode(old_texel);
        if is_float && !(old.is_finite() && target.is_finite()) {
            return old_texel;
        }
        let between = lesser(
            greater(old + weight * (target - old), lesser(old, target)),
            greater(old, target),
        );
        let value = self.nearest::<T>(if weight < 1.0 { between } else { target });
        if value == old { old_texel } else { self.encode(value) }
    }

    /// A stroke's result moves one way as its weight rises, so the farther result has the greater weight.
    #[inline]
    fn farther<T: Texel>(&self, old_texel: T, a: T, b: T) -> T {
        let [old, value, other] = [old_texel, a, b].map(|texel| self.decode(texel));
        let b_is_farther = ((value > old) & (other > value)) | ((value < old) & (other < value));
        if (a == old_texel) | ((b != old_texel) & b_is_farther) { b } else { a }
    }
}

/// Floats of this size hold no fraction, so adding it rounds a small number, halves to even, and
/// leaves the result in the low bits. Baseline x86-64 has no instruction for that.
const NO_FRACTION: f32 = 12_582_912.0;

pub struct Writer<'a> {
    pass: &'a Pass<'a>,
    write: &'a Write<'a>,
    selector: Selector<'a>,
    codec: Codec,
    /// The bits that every selected voxel gets, if nothing is blended.
    fill: Option<u32>,
    pool: &'a Pool,
    /// The layer that is not written, which the selection may test.
    other: View<'a>,
}

impl<'a> Writer<'a> {
    pub fn new(
        scan: &ScanInfo,
        pass: &'a Pass<'a>,
        write: &'a Write<'a>,
        pool: &'a Pool,
        other: View<'a>,
    ) -> Self {
        let encoding = scan.encoding_of(pass.layer);
        let fill = write.as_fill(pass.selection).map(|constant| encoding.encode(constant.into()));
        Self {
            pass,
            write,
            selector: Selector::new(scan, pass),
            codec: Codec::new(encoding),
            fill,
            pool,
            other,
        }
    }

    pub fn run<T: Texel>(&self, texels: &mut [T]) -> Vec<Report> {
        let [nx, ny, _] = self.other.dims;
        let slabs = texels.chunks_mut(BRICK_EDGE * nx * ny).enumerate();
        let slabs = slabs.map(|(slab, planes)| (jobs_of_slab(self.pass.jobs, slab), planes));
        let with_jobs = Vec::from_iter(slabs.filter(|(indices, _)| !indices.is_empty()));
        let level = Level::new();
        let reports = with_jobs.into_par_iter().map(|(indices, planes)| {
            let write = |index| {
                let job = &self.pass.jobs[index];
                // Blending is compiled for each set of vector instructions. All give the same bits.
                dispatch!(level, _ => self.write_brick(index, job, planes))
            };
            indices.map(write).collect()
        });
        reports.collect::<Vec<Vec<Report>>>().concat()
    }

    #[inline(never)]
    fn select<T: Texel>(&self, job: &Job, old: &Brick<T>) -> Voxels {
        let mut voxels = self.selector.by_place(job);
        let writes_scan = self.pass.layer == Layer::Scan;
        match self.selector.by_value(&mut voxels) {
            Some(test) if writes_scan => test.read(old),
            Some(test) => self.other.visit(job, None, test),
            None => {}
        }
        match self.selector.by_label(&mut voxels) {
            Some(test) if writes_scan => self.other.visit(job, None, test),
            Some(test) => test.read(old),
            None => {}
        }
        voxels
    }

    #[inline(always)]
    fn write_brick<T: Texel>(&self, index: usize, job: &Job, planes: &mut [T]) -> Report {
        let dims @ [nx, ny, _] = self.other.dims;
        let origin = job.origin();
        let in_slab = [origin[0], origin[1], 0];
        let current = read_brick(planes, dims, in_slab);
        let kept = job.kept().map(|slot| self.pool.read(slot));
        let old = kept.as_ref().unwrap_or(&current);
        let source = (job.source != NO_SLOT).then(|| self.pool.read(job.source));
        let source = source.as_ref().unwrap_or(old);

        let mut report = Report::default();
        let width = (nx - origin[0]).min(BRICK_EDGE);
        for (r, voxels) in self.select(job, old).into_iter().enumerate() {
            if voxels == 0 && kept.is_none() {
                continue;
            }
            let mut row = self.new_row(index, row_at(origin, r), voxels, &old[r], &source[r]);
            if self.write.extends && kept.is_some() {
                row = from_fn(|i| self.codec.farther(old[r][i], row[i], current[r][i]));
            }
            let changed = bits_where(|i| row[i] != old[r][i]);
            let written =
                if kept.is_some() { bits_where(|i| row[i] != current[r][i]) } else { changed };
            report.changed += changed.count_ones() as u16;
            if written != 0 {
                let [x, y, z] = row_at(in_slab, r);
                planes[(z * ny + y) * nx + x..][..width].copy_from_slice(&row[..width]);
                report.written[0] |= written;
                report.written[1] |= 1 << (y % BRICK_EDGE);
                report.written[2] |= 1 << z;
            }
        }
        if job.fresh != 0 && (report.wrote_any() || self.write.keeps_unchanged) {
            self.pool.write(job.before, bytemuck::bytes_of(old));
        }
        report
    }

    #[inline(always)]
    fn new_row<T: Texel>(
        &self,
        index: usize,
        at: [usize; 3],
        voxels: u16,
        old: &Row<T>,
        source: &Row<T>,
    ) -> Row<T> {
        let is_selected = |i: usize| voxels & (1 << i) != 0;
        if voxels == 0 {
            return *old;
        }
        if let Some(bits) = self.fill {
            return from_fn(|i| if is_selected(i) { T::from_bits(bits) } else { old[i] });
        }
        let mut weights = [self.write.strength; BRICK_EDGE];
        if self.pass.selection.strokes.is_some() {
            weights = self.selector.weigh(index, at).map(|weight| weight * self.write.strength);
            if weights == [0.0; BRICK_EDGE] {
                return *old;
            }
        }
        let mut targets = [0.0; BRICK_EDGE];
        match self.write.target {
            Target::Constant(constant) => targets.fill(constant),
            Target::Field(field) => targets
                .copy_from_slice(&field.values.host()[field.shape.offset_of(at)..][..BRICK_EDGE]),
            Target::SourceBrick => targets = source.map(|texel| self.codec.decode(texel)),
        }
        let mut row = *old;
        for i in 0..BRICK_EDGE {
            let blended = self.codec.blend(old[i], targets[i], weights[i], self.write.is_exact);
            row[i] = if is_selected(i) & (weights[i] > 0.0) { blended } else { old[i] };
        }
        row
    }
}
