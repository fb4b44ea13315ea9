// Passes that read bricks, as they were when the transaction began, into a mask or a field.
#include "selection.cuh"

BRICK_KERNEL select(const Pass pass, u16 *mask) {
    const Selection &selection = pass.selection;
    const Layer &scan = pass.scan;
    const Job job = pass.jobs[blockIdx.x];
    const RowAt at(job.x, job.y, job.z);
    u32 voxels = selection.by_place(at, scan.ny);
    if (selection.tests_values() && voxels) {
        const bool is_kept = job.is_kept() && !pass.slots_hold_labels;
        voxels &= WITH_BYTES(scan.texel_bytes,
                             selection.by_value(scan.read_first<SIZE>(at, is_kept, job.before), scan.order_flip));
    }
    if (selection.label_set && voxels)
        voxels &= selection.by_label(pass.labels.read_first<2>(at, job.is_kept() && pass.slots_hold_labels, job.before));
    if (selection.segments && voxels) {
        float weights[EDGE];
        selection.weigh(at, weights);
        UNROLL for (int i = 0; i < EDGE; ++i) if (weights[i] == 0.0f) voxels &= ~(1 << i);
    }
    if (voxels) mask[((u64)at.z * scan.ny + at.y) * selection.mask_row_words * 2 + at.x / EDGE] = voxels;
}

enum Channel : u32 { VALUE, FINITE_OR_ZERO, IS_FINITE, LABEL };

template <int BYTES>
INLINE void gather_row(const Layer &scan, const Job &job, RowAt at, Channel channel, float4 *quads) {
    const Row<BYTES> row = scan.read_first<BYTES>(at, job.is_kept(), job.before);
    float values[EDGE];
    UNROLL for (int i = 0; i < EDGE; ++i) {
        // Adding zero makes -0 into +0, so that equal values have equal bits.
        values[i] = scan.decode<BYTES>(row.get(i)) + 0.0f;
        if (channel == IS_FINITE) values[i] = is_finite(values[i]);
        else if (channel == FINITE_OR_ZERO && !is_finite(values[i])) values[i] = 0.0f;
    }
    UNROLL for (int q = 0; q < 4; ++q)
        quads[q] = make_float4(values[4 * q], values[4 * q + 1], values[4 * q + 2], values[4 * q + 3]);
}

BRICK_KERNEL gather(const Job *jobs, const Layer scan, const Channel channel, const FieldShape shape, float *field) {
    const Job job = jobs[blockIdx.x];
    const RowAt at(job.x, job.y, job.z);
    const int y = at.y - shape.min[1];
    const int z = at.z - shape.min[2];
    if (y < 0 || y >= shape.size[1] || z < 0 || z >= shape.size[2]) return;
    float4 *quads = (float4 *)(field + shape.offset(at.x - shape.min[0], y, z));
    WITH_BYTES(scan.texel_bytes, gather_row<SIZE>(scan, job, at, channel, quads));
}

// Copies pool slots to or from a packed array, on their way to or from the host.
BRICK_KERNEL move_slots(const Layer layer, const u32 *slots, uint4 *packed, const u32 into_pool) {
    uint4 *in_pool = layer.slot_row(slots[blockIdx.x], layer.texel_bytes);
    uint4 *in_array = packed + thread_index() * layer.texel_bytes;
    for (int q = 0; q < layer.texel_bytes; ++q) {
        if (into_pool) in_pool[q] = in_array[q];
        else in_array[q] = in_pool[q];
    }
}
