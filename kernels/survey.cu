// The range and the histogram of a layer. Each block walks many bricks and reports once.
#include "brick.cuh"

constexpr int MAX_BINS = 4096;

// Calls `visit` with each of this thread's stored values, as runs of equal ones.
template <int BYTES, typename Visit> INLINE void for_each_run(const Layer &layer, Visit visit) {
    const u32 across = (layer.nx + EDGE - 1) / EDGE;
    const u32 down = (layer.ny + EDGE - 1) / EDGE;
    const u32 bricks = across * down * ((layer.nz + EDGE - 1) / EDGE);
    u32 previous = 0;
    u32 length = 0;
    for (u32 brick = blockIdx.x; brick < bricks; brick += gridDim.x) {
        const RowAt at(brick % across, brick / across % down, brick / across / down);
        const Row<BYTES> row = layer.read<BYTES>(at);
        const u32 inside = layer.voxels_inside(at);
        UNROLL for (int i = 0; i < EDGE; ++i) {
            if (!(inside >> i & 1)) break;
            if (row.get(i) != previous) {
                if (length) visit(layer.decode<BYTES>(previous), length);
                previous = row.get(i);
                length = 0;
            }
            ++length;
        }
    }
    if (length) visit(layer.decode<BYTES>(previous), length);
}

// Writes the least and the greatest finite value that each warp saw.
BRICK_KERNEL value_range(const Layer layer, float2 *of_warp) {
    float least = infinity();
    float greatest = -infinity();
    WITH_BYTES(layer.texel_bytes, for_each_run<SIZE>(layer, [&](float value, u32) {
        if (is_finite(value)) {
            least = fminf(least, value);
            greatest = fmaxf(greatest, value);
        }
    }));
    least = warp_reduce(least, [](float a, float b) { return fminf(a, b); });
    greatest = warp_reduce(greatest, [](float a, float b) { return fmaxf(a, b); });
    if (threadIdx.x % WARP == 0) of_warp[thread_index() / WARP] = make_float2(least, greatest);
}

BRICK_KERNEL histogram(const Layer layer, const float least, const float greatest, const float scale, const u32 bins,
                       u64 *counts) {
    __shared__ u32 of_block[MAX_BINS];
    for (u32 bin = threadIdx.x; bin < bins; bin += BRICK_THREADS) of_block[bin] = 0;
    __syncthreads();
    WITH_BYTES(layer.texel_bytes, for_each_run<SIZE>(layer, [&](float value, u32 length) {
        if (value >= least && value <= greatest)
            atomicAdd(&of_block[min((u32)((value - least) * scale), bins - 1)], length);
    }));
    __syncthreads();
    for (u32 bin = threadIdx.x; bin < bins; bin += BRICK_THREADS)
        if (of_block[bin]) atomicAdd(&counts[bin], (u64)of_block[bin]);
}
