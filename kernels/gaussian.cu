// A Gaussian of any width from one field to another, with the field's edge repeated.
// The twin of crates/edit/src/cpu/gaussian.rs.
#include "common.cuh"

// One axis of a Gaussian. A thread makes COUNT neighbouring results from two windows that slide
// apart, so each further tap costs two loads for all of them.
template <int COUNT>
INLINE void blur_line(const float *in, float *out, u64 stride, int first, int length, const float *weights, int reach) {
    const auto at = [&](int index) { return __ldg(in + min(max(index, 0), length - 1) * stride); };
    float sums[COUNT], below[COUNT], above[COUNT];
    UNROLL for (int i = 0; i < COUNT; ++i) {
        below[i] = above[i] = at(first + i);
        sums[i] = weights[0] * below[i];
    }
    _Pragma("unroll 4") for (int tap = 1; tap <= reach; ++tap) {
        UNROLL for (int i = COUNT - 1; i > 0; --i) below[i] = below[i - 1];
        UNROLL for (int i = 0; i < COUNT - 1; ++i) above[i] = above[i + 1];
        below[0] = at(first - tap);
        above[COUNT - 1] = at(first + COUNT - 1 + tap);
        const float weight = weights[tap];
        UNROLL for (int i = 0; i < COUNT; ++i) sums[i] += weight * (below[i] + above[i]);
    }
    UNROLL for (int i = 0; i < COUNT; ++i) if (first + i < length) out[(first + i) * stride] = sums[i];
}

constexpr int RESULTS_ACROSS_ROWS = 8;
constexpr int RESULTS_ALONG_ROW = 4;

KERNEL void blur(const FieldShape shape, const u32 axis, const float *weights, const int reach, const float *in,
                 float *out) {
    const int column = blockIdx.x * blockDim.x + threadIdx.x;
    if (axis == 0) {
        const int x = column * RESULTS_ALONG_ROW;
        const int y = blockIdx.y * blockDim.y + threadIdx.y;
        if (x >= shape.size[0] || y >= shape.size[1]) return;
        const u64 start = shape.offset(0, y, blockIdx.z);
        blur_line<RESULTS_ALONG_ROW>(in + start, out + start, 1, x, shape.size[0], weights, reach);
        return;
    }
    const int first = (blockIdx.y * blockDim.y + threadIdx.y) * RESULTS_ACROSS_ROWS;
    const int length = axis == 1 ? shape.size[1] : shape.size[2];
    if (column >= shape.size[0] || first >= length) return;
    const u64 start = axis == 1 ? shape.offset(column, 0, blockIdx.z) : shape.offset(column, blockIdx.z, 0);
    const u64 stride = axis == 1 ? shape.offset(0, 1, 0) : shape.offset(0, 0, 1);
    blur_line<RESULTS_ACROSS_ROWS>(in + start, out + start, stride, first, length, weights, reach);
}

struct __align__(16) Tap {
    int offset[3];
    float weight;
};
static_assert(sizeof(Tap) == 16, "must match crates/edit/src/plan/gaussian.rs");

// Each voxel's weighted sum of its neighbours, added in the order of the taps.
KERNEL void convolve(const FieldShape shape, const int first_z, const Tap *__restrict__ taps, const u32 count,
                     const float *__restrict__ in, float *out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = first_z + blockIdx.z;
    if (x >= shape.size[0] || y >= shape.size[1]) return;
    float sum = 0.0f;
    for (u32 index = 0; index < count; ++index) {
        const Tap tap = taps[index];
        const auto near = [&](int at, int axis) { return min(max(at + tap.offset[axis], 0), shape.size[axis] - 1); };
        sum += tap.weight * in[shape.offset(near(x, 0), near(y, 1), near(z, 2))];
    }
    out[shape.offset(x, y, z)] = sum;
}

KERNEL void divide(float *numerators, const float *denominators, const u64 count) {
    if (thread_index() < count) numerators[thread_index()] /= denominators[thread_index()];
}
