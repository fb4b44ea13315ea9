// The pass that writes an edit's voxels: an edit, an undo and a cancel differ only in their target.
// The twin of crates/edit/src/cpu/write.rs.
//
// Every voxel's result comes from its value when the transaction began. A brick that changes for the
// first time is copied to its reserved slot in the same launch, and one that does not costs no copy.
#pragma once

#include "selection.cuh"

enum Target : u32 { CONSTANT, FIELD, SOURCE_BRICK };

struct Report {
    // Bits 0 to 15 and 16 to 31: the x and the y of each voxel that was written.
    u32 x_and_y;
    // Bits 0 to 15: their z. Above: the number of voxels that now differ from the first values.
    u32 z_and_changed;
};

struct Write {
    Report *reports;
    const float *field;
    FieldShape field_shape;
    Target target;
    float constant;
    float strength;
    // Whether a voxel at full weight becomes its target even if either is not finite.
    u32 is_exact;
    // Keeps what earlier updates wrote wherever this one would move a voxel less far.
    u32 extends;
    // Fills a fresh slot even if its brick does not change.
    u32 keeps_unchanged;
};
static_assert(sizeof(Write) == 72, "must match crates/edit/src/cuda/arguments.rs");

template <int BYTES> INLINE u32 blend(const Layer &layer, u32 old_bits, float target, float weight, bool is_exact) {
    if (BYTES == 4 && weight >= 1.0f && is_exact) return __float_as_uint(target);
    const float old = layer.decode<BYTES>(old_bits);
    if (BYTES == 4 && !(is_finite(old) && is_finite(target))) return old_bits;
    float value = target;
    if (weight < 1.0f) value = fminf(fmaxf(old + weight * (target - old), fminf(old, target)), fmaxf(old, target));
    if (layer.is_integer) value = rintf(value);
    value = fminf(fmaxf(value, layer.least), layer.greatest) + 0.0f;
    return value == old ? old_bits : layer.encode<BYTES>(value);
}

// A stroke's result moves one way as its weight rises, so the farther result has the greater weight.
template <int BYTES> INLINE u32 farther(const Layer &layer, u32 old_bits, u32 a, u32 b) {
    if (a == old_bits) return b;
    if (b == old_bits) return a;
    const float old = layer.decode<BYTES>(old_bits);
    const float value = layer.decode<BYTES>(a);
    const float other = layer.decode<BYTES>(b);
    return (value > old && other > value) || (value < old && other < value) ? b : a;
}

template <int BYTES>
INLINE Row<BYTES> blended(const Pass &pass, const Write &write, const Layer &layer, const Job &job, RowAt at,
                          const Row<BYTES> &old, u32 voxels) {
    float weights[EDGE], targets[EDGE];
    pass.selection.weigh(at, weights);
    if (write.target == FIELD) {
        const FieldShape &shape = write.field_shape;
        const u64 offset = shape.offset(at.x - shape.min[0], at.y - shape.min[1], at.z - shape.min[2]);
        UNROLL for (int q = 0; q < 4; ++q) {
            const float4 quad = ((const float4 *)(write.field + offset))[q];
            targets[4 * q] = quad.x;
            targets[4 * q + 1] = quad.y;
            targets[4 * q + 2] = quad.z;
            targets[4 * q + 3] = quad.w;
        }
    } else if (write.target == SOURCE_BRICK) {
        const Row<BYTES> source = job.source == NONE ? old : layer.read_slot<BYTES>(job.source);
        UNROLL for (int i = 0; i < EDGE; ++i) targets[i] = layer.decode<BYTES>(source.get(i));
    } else {
        UNROLL for (int i = 0; i < EDGE; ++i) targets[i] = write.constant;
    }
    Row<BYTES> row = old;
    UNROLL for (int i = 0; i < EDGE; ++i) {
        const float weight = weights[i] * write.strength;
        if (voxels >> i & 1 && weight > 0.0f) row.set(i, blend<BYTES>(layer, old.get(i), targets[i], weight, write.is_exact));
    }
    return row;
}

// Combines the block's rows into its brick's report, and returns whether any voxel was written.
INLINE bool report(Report *reports, u32 written, u32 changed) {
    __shared__ Report of_warp[BRICK_THREADS / WARP];
    const u32 rows = __ballot_sync(ALL_LANES, written);
    const u32 warp = threadIdx.x / WARP;
    const u32 x = warp_or(written);
    const u32 y = (rows | rows >> EDGE) & 0xffff;
    const u32 z = ((rows & 0xffff ? 1 : 0) | (rows >> EDGE ? 2 : 0)) << 2 * warp;
    const u32 count = warp_reduce((u32)__popc(changed), [](u32 a, u32 b) { return a + b; });
    if (threadIdx.x % WARP == 0) of_warp[warp] = {x | y << 16, z | count << 16};
    const bool any = __syncthreads_or(written);
    if (threadIdx.x == 0) {
        Report total = {};
        UNROLL for (int w = 0; w < BRICK_THREADS / WARP; ++w) {
            total.x_and_y |= of_warp[w].x_and_y;
            total.z_and_changed += of_warp[w].z_and_changed;
        }
        reports[blockIdx.x] = total;
    }
    return any;
}

// FILL is the case of a constant at full weight, such as a threshold. With no floats it needs few
// enough instructions and registers to run at the speed of memory.
template <int BYTES, bool LABELS, bool FILL> INLINE void write_brick(const Pass &pass, const Write &write) {
    const Layer &layer = LABELS ? pass.labels : pass.scan;
    const Selection &selection = pass.selection;
    const Job job = pass.jobs[blockIdx.x];
    const RowAt at(job.x, job.y, job.z);
    const Row<BYTES> current = layer.read<BYTES>(at);
    const Row<BYTES> old = job.is_kept() ? layer.read_slot<BYTES>(job.before) : current;

    u32 voxels = selection.by_place(at);
    if constexpr (LABELS) {
        const Layer &scan = pass.scan;
        if (selection.label_set) voxels &= selection.by_label(old);
        if (selection.tests_values() && voxels)
            voxels &= WITH_BYTES(scan.texel_bytes, selection.by_value(scan.read<SIZE>(at), scan.order_flip));
    } else {
        voxels &= selection.by_value(old, layer.order_flip);
        if (selection.label_set && voxels) voxels &= selection.by_label(pass.labels.read<2>(at));
    }

    Row<BYTES> row = old;
    if (FILL) {
        const u32 bits = layer.encode<BYTES>(write.constant);
        UNROLL for (int i = 0; i < EDGE; ++i) if (voxels >> i & 1) row.set(i, bits);
    } else {
        if (voxels) row = blended(pass, write, layer, job, at, old, voxels);
        if (write.extends) {
            UNROLL for (int i = 0; i < EDGE; ++i) row.set(i, farther<BYTES>(layer, old.get(i), row.get(i), current.get(i)));
        }
    }

    const u32 changed = row.differing(old);
    u32 written = changed;
    if (job.is_kept()) written = row.differing(current);
    layer.write(at, row, written);
    const bool any = report(write.reports, written, changed);
    if (job.fresh && (any || write.keeps_unchanged)) layer.write_slot(job.before, old);
}

// With more than six blocks on a multiprocessor, a row of 16-bit texels spills out of the registers.
#define WRITE_KERNELS(BYTES, LABELS)                                                                \
    KERNEL void __launch_bounds__(BRICK_THREADS, BYTES == 4 || LABELS ? 4 : 6) fill_bricks(const Pass pass, const Write write) { \
        write_brick<BYTES, LABELS, true>(pass, write);                                              \
    }                                                                                               \
    BRICK_KERNEL blend_bricks(const Pass pass, const Write write) { write_brick<BYTES, LABELS, false>(pass, write); }
