// From masks to fields and back, and the vote between labels.
// The twin of crates/edit/src/cpu/smoothing.rs.
#include "first_values.cuh"

KERNEL void field_of_mask(const Mask mask, const float value, const FieldShape shape, float *field) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z;
    if (x >= shape.pitch || y >= shape.size[1]) return;
    const bool is_inside = mask.bits_from(shape.min[0] + x, shape.min[1] + y, shape.min[2] + z) & 1;
    field[shape.offset(x, y, z)] = is_inside ? value : 0.0f;
}

BRICK_KERNEL field_of_label(const FirstValues labels, const float label, float *field) {
    copy_tile(labels, 0, field, [&](float value) { return value == label ? 1.0f : 0.0f; });
}

// A warp makes one word of the mask, which may start before the field does.
KERNEL void mask_of_field(const FieldShape shape, const float *field, const Mask mask) {
    const int word_x = shape.min[0] / WARP + blockIdx.x;
    const int x = word_x * WARP + (int)threadIdx.x - shape.min[0];
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z;
    if (y >= shape.size[1]) return;
    const bool is_inside = x >= 0 && x < shape.size[0] && field[shape.offset(x, y, z)] >= 0.5f;
    const u32 bits = __ballot_sync(ALL_LANES, is_inside);
    if (threadIdx.x == 0) *mask.word_of(word_x * WARP, shape.min[1] + y, shape.min[2] + z) = bits;
}

// Gives a label the voxels where its mean is greater than the greatest so far.
KERNEL void vote(const FieldShape shape, const float *means, const float label, const FieldShape votes,
                 float *greatest, float *winners) {
    const int at[3] = {(int)(blockIdx.x * blockDim.x + threadIdx.x), (int)(blockIdx.y * blockDim.y + threadIdx.y),
                       (int)blockIdx.z};
    int in_votes[3];
    UNROLL for (int axis = 0; axis < 3; ++axis) {
        in_votes[axis] = at[axis] + shape.min[axis] - votes.min[axis];
        if (at[axis] >= shape.size[axis] || in_votes[axis] < 0 || in_votes[axis] >= votes.size[axis]) return;
    }
    const float mean = means[shape.offset(at[0], at[1], at[2])];
    const u64 offset = votes.offset(in_votes[0], in_votes[1], in_votes[2]);
    if (mean > greatest[offset]) {
        greatest[offset] = mean;
        winners[offset] = label;
    }
}
