// A narrow Gaussian of a layer, with the sums of gaussian.cu in the same order: along z, y and then x.
//
// That file's passes move a field through memory seven times, which takes longer than the sums do.
// Here one kernel reads texels and blurs along z, and a second blurs both other axes of a tile.
// A thread keeps a window of values in registers, so each kernel is compiled for a few sizes of it:
// ROOM is the farthest tap that fits.
#include "first_values.cuh"

constexpr int MAX_REACH = 16;
constexpr int THREADS = 256;

// The results that a thread makes along z or y, in each of two columns side by side.
constexpr int RUN = 16;

struct Weights {
    float of_tap[MAX_REACH + 1];
    int reach;
};
static_assert(sizeof(Weights) == 72, "must match crates/edit/src/cuda/filters.rs");

// The sums around COUNT values that lie side by side in a window, whose taps are STRIDE apart.
template <int ROOM, int COUNT, int STRIDE>
INLINE void weighted_sums(const Weights &weights, const float *middle, float (&sums)[COUNT]) {
    UNROLL for (int i = 0; i < COUNT; ++i) sums[i] = weights.of_tap[0] * middle[i];
    UNROLL for (int tap = 1; tap <= ROOM; ++tap) {
        if (tap > weights.reach) break;
        UNROLL for (int i = 0; i < COUNT; ++i)
            sums[i] += weights.of_tap[tap] * (middle[i - tap * STRIDE] + middle[i + tap * STRIDE]);
    }
}

// Blurs a run of two columns. `read` and `write` take a step from the run's start.
template <int ROOM, typename Read, typename Write> INLINE void blur_columns(const Weights &weights, Read read, Write write) {
    constexpr int AT_ONCE = 4;
    float window[2 * (RUN + 2 * ROOM)];
    UNROLL for (int step = -ROOM; step < RUN + ROOM; ++step) {
        const float2 pair = read(step);
        window[2 * (ROOM + step)] = pair.x;
        window[2 * (ROOM + step) + 1] = pair.y;
    }
    UNROLL for (int first = 0; first < RUN; first += AT_ONCE) {
        float sums[2 * AT_ONCE];
        weighted_sums<ROOM, 2 * AT_ONCE, 2>(weights, window + 2 * (ROOM + first), sums);
        UNROLL for (int i = 0; i < AT_ONCE; ++i) write(first + i, make_float2(sums[2 * i], sums[2 * i + 1]));
    }
}

// A block blurs the columns of this many voxels along x and y, through all planes of a slab.
constexpr int COLUMNS_X = 32;
constexpr int COLUMNS = 128;
constexpr int COLUMNS_Y = COLUMNS / COLUMNS_X;
constexpr int SLAB_PLANES = 64;

// Makes some planes of a field, from `first_plane` on. They are the first of `slab`.
template <int ROOM>
INLINE void blur_along_z(const FirstValues &source, const Weights &weights, int first_plane, int planes, float *slab) {
    __shared__ __align__(16) float tile[SLAB_PLANES + 2 * ROOM][COLUMNS];
    const FieldShape &shape = source.shape;
    const int first_x = blockIdx.x * COLUMNS_X;
    const int first_y = blockIdx.y * COLUMNS_Y;

    constexpr int ROWS_PER_PLANE = COLUMNS / EDGE;
    for (int row = threadIdx.x; row < (planes + 2 * ROOM) * ROWS_PER_PLANE; row += THREADS) {
        const int plane = row / ROWS_PER_PLANE;
        const int column = row % ROWS_PER_PLANE * EDGE;
        const int x = first_x + column % COLUMNS_X;
        const int y = first_y + column / COLUMNS_X;
        const int z = min(max(first_plane + plane - ROOM, 0), shape.size[2] - 1);
        if (x >= shape.size[0] || y >= shape.size[1]) continue;
        const int3 voxel = make_int3(shape.min[0] + x, shape.min[1] + y, shape.min[2] + z);
        source.read_row(RowAt(voxel), (float4 *)&tile[plane][column]);
    }
    __syncthreads();

    const int column = threadIdx.x % (COLUMNS / 2) * 2;
    const int z = threadIdx.x / (COLUMNS / 2) * RUN;
    const int x = first_x + column % COLUMNS_X;
    const int y = first_y + column / COLUMNS_X;
    if (x >= shape.size[0] || y >= shape.size[1] || z >= planes) return;
    const u32 plane_len = shape.pitch * shape.size[1];
    float *out = slab + shape.offset(x, y, z);
    blur_columns<ROOM>(
        weights, [&](int step) { return *(const float2 *)&tile[ROOM + z + step][column]; },
        [&](int step, float2 sums) {
            if (z + step < planes) *(float2 *)(out + (u64)plane_len * step) = sums;
        });
}

constexpr int TILE_X = 128;
constexpr int TILE_Y = 32;

// Blurs plane blockIdx.z along y and then x. There is a thread for each run of the first pass.
template <int ROOM>
INLINE void blur_in_planes(const FieldShape &shape, const Weights &along_y, const Weights &along_x,
                           const float *__restrict__ in, float *__restrict__ out) {
    constexpr int WIDTH = TILE_X + 2 * ROOM;
    constexpr int BLOCK = WIDTH / 2 * (TILE_Y / RUN);
    __shared__ __align__(16) float tile[TILE_Y][WIDTH];
    const int first_x = blockIdx.x * TILE_X;
    const int first_y = blockIdx.y * TILE_Y;
    const int width = shape.size[0];
    const int last_y = shape.size[1] - 1;

    const int column = threadIdx.x % (WIDTH / 2) * 2;
    const int first_row = threadIdx.x / (WIDTH / 2) * RUN;
    const int x = first_x - ROOM + column;
    if (x >= 0 && x < width && first_y + first_row <= last_y) {
        const float *line = in + shape.offset(x, 0, blockIdx.z);
        const auto row_at = [&](int step) { return (u32)min(max(first_y + first_row + step, 0), last_y); };
        blur_columns<ROOM>(
            along_y, [&](int step) { return *(const float2 *)(line + row_at(step) * shape.pitch); },
            [&](int step, float2 sums) { *(float2 *)&tile[first_row + step][column] = sums; });
    }
    __syncthreads();

    // Repeats the first and the last voxel of each row.
    const int end_column = width - first_x + ROOM;
    if (first_x == 0 || end_column < WIDTH) {
        for (int index = threadIdx.x; index < TILE_Y * ROOM; index += BLOCK) {
            float *row = tile[index / ROOM];
            const int step = index % ROOM;
            if (first_x == 0) row[step] = row[ROOM];
            if (end_column + step < WIDTH) row[end_column + step] = row[end_column - 1];
        }
        __syncthreads();
    }

    out += shape.offset(first_x, first_y, blockIdx.z);
    for (u32 quad = threadIdx.x; quad < TILE_Y * TILE_X / 4; quad += BLOCK) {
        const int row = quad / (TILE_X / 4);
        const int start = quad % (TILE_X / 4) * 4;
        if (first_x + start >= width || first_y + row > last_y) continue;
        __align__(16) float window[4 + 2 * ROOM];
        UNROLL for (int i = 0; i < 4 + 2 * ROOM; i += 4) *(float4 *)&window[i] = *(const float4 *)&tile[row][start + i];
        float sums[4];
        weighted_sums<ROOM, 4, 1>(along_x, window + ROOM, sums);
        *(float4 *)(out + (u32)(row * shape.pitch + start)) = make_float4(sums[0], sums[1], sums[2], sums[3]);
    }
}

// BLOCKS is as many as a multiprocessor can run without the window's spilling out of the registers.
#define BLUR_KERNELS(ROOM, BLOCKS)                                                                                  \
    KERNEL void __launch_bounds__(THREADS, BLOCKS) blur_along_z_##ROOM(                                             \
        const FirstValues source, const Weights weights, const int first_plane, const int planes, float *slab) {    \
        blur_along_z<ROOM>(source, weights, first_plane, planes, slab);                                             \
    }                                                                                                               \
    KERNEL void __launch_bounds__((TILE_X / 2 + ROOM) * (TILE_Y / RUN), 3) blur_in_planes_##ROOM(                   \
        const FieldShape shape, const Weights along_y, const Weights along_x, const float *in, float *out) {        \
        blur_in_planes<ROOM>(shape, along_y, along_x, in, out);                                                     \
    }

BLUR_KERNELS(8, 3)
BLUR_KERNELS(16, 2)
