// Passes that read bricks, as they were when the transaction began, into a mask or a field.
#include "first_values.cuh"
#include "selection.cuh"

BRICK_KERNEL select(const Pass pass, const Mask mask) {
    const Selection &selection = pass.selection;
    const Layer &scan = pass.scan;
    const Job job = pass.jobs[blockIdx.x];
    const RowAt at(job.x, job.y, job.z);
    u32 voxels = selection.by_place(at);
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
    if (voxels) ((u16 *)mask.word_of(at.x, at.y, at.z))[at.x / EDGE % 2] = voxels;
}

// Fills some planes of a field, from `first_plane` on.
BRICK_KERNEL gather(const FirstValues source, const int first_plane, float *field) {
    copy_tile(source, first_plane, field, [](float value) { return value; });
}

// Copies pool slots to or from a packed array, on their way to or from the host.
BRICK_KERNEL move_slots(const Layer layer, const u32 *slots, uint4 *packed, const u32 into_pool) {
    uint4 *in_pool = layer.slot_row(slots[blockIdx.x], threadIdx.x, layer.texel_bytes);
    uint4 *in_array = packed + thread_index() * layer.texel_bytes;
    for (int q = 0; q < layer.texel_bytes; ++q) {
        if (into_pool) in_pool[q] = in_array[q];
        else in_array[q] = in_pool[q];
    }
}
