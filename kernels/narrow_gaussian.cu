// A narrow Gaussian of a layer, with the sums of gaussian.cu in the same order: along z, y and then x.
//
// That file's passes move a field through memory seven times, which takes longer than the sums do.
// Here one kernel reads texels and blurs along z, and a second blurs both other axes of a tile.
#include "first_values.cuh"

constexpr int MAX_REACH = 16;
constexpr int THREADS = 256;

// The results that a thread makes from one window of values.
constexpr int RUN = 8;

struct Weights {
    float of_tap[MAX_REACH + 1];
    int reach;
};
static_assert(sizeof(Weights) == 72, "must match crates/edit/src/cuda/filters.rs");

// The window has a constant size so that it stays in registers. Taps past the reach are not read.
template <int ROOM, typename Read> INLINE void blur_within(const Weights &weights, Read read, float (&sums)[RUN]) {
    float window[RUN + 2 * ROOM];
    UNROLL for (int i = -ROOM; i < RUN + ROOM; ++i)
        if (i >= -weights.reach && i < RUN + weights.reach) window[ROOM + i] = read(i);
    UNROLL for (int i = 0; i < RUN; ++i) sums[i] = weights.of_tap[0] * window[ROOM + i];
    UNROLL for (int tap = 1; tap <= ROOM; ++tap) {
        if (tap > weights.reach) break;
        UNROLL for (int i = 0; i < RUN; ++i)
            sums[i] += weights.of_tap[tap] * (window[ROOM + i - tap] + window[ROOM + i + tap]);
    }
}

// `read` gives the value at a step from the run's first voxel.
template <typename Read> INLINE void blur_run(const Weights &weights, Read read, float (&sums)[RUN]) {
    if (weights.reach <= MAX_REACH / 2) blur_within<MAX_REACH / 2>(weights, read, sums);
    else blur_within<MAX_REACH>(weights, read, sums);
}

// A block blurs the columns of this many voxels along x and y, through all planes of a slab.
constexpr int COLUMNS_X = 32;
constexpr int COLUMNS_Y = 4;
constexpr int COLUMNS = COLUMNS_X * COLUMNS_Y;
constexpr int SLAB_PLANES = 64;

// Makes some planes of a field, from `first_plane` on. They are the first of `slab`.
KERNEL void __launch_bounds__(THREADS, 4)
    blur_along_z(const FirstValues source, const Weights weights, const int first_plane, const int planes, float *slab) {
    __shared__ __align__(16) float tile[SLAB_PLANES + 2 * MAX_REACH][COLUMNS];
    const FieldShape &shape = source.shape;
    const int first_x = blockIdx.x * COLUMNS_X;
    const int first_y = blockIdx.y * COLUMNS_Y;

    constexpr int ROWS_PER_PLANE = COLUMNS / EDGE;
    for (int row = threadIdx.x; row < (planes + 2 * weights.reach) * ROWS_PER_PLANE; row += THREADS) {
        const int plane = row / ROWS_PER_PLANE;
        const int column = row % ROWS_PER_PLANE * EDGE;
        const int x = first_x + column % COLUMNS_X;
        const int y = first_y + column / COLUMNS_X;
        const int z = min(max(first_plane + plane - weights.reach, 0), shape.size[2] - 1);
        if (x >= shape.size[0] || y >= shape.size[1]) continue;
        const int3 voxel = make_int3(shape.min[0] + x, shape.min[1] + y, shape.min[2] + z);
        source.read_row(RowAt(voxel), (float4 *)&tile[plane][column]);
    }
    __syncthreads();

    const int column = threadIdx.x % COLUMNS;
    const int x = first_x + column % COLUMNS_X;
    const int y = first_y + column / COLUMNS_X;
    if (x >= shape.size[0] || y >= shape.size[1]) return;
    const u64 plane_len = shape.offset(0, 0, 1);
    for (int z = threadIdx.x / COLUMNS * RUN; z < planes; z += THREADS / COLUMNS * RUN) {
        float sums[RUN];
        const float *middle = &tile[weights.reach + z][column];
        blur_run(weights, [&](int step) { return middle[step * COLUMNS]; }, sums);
        float *out = slab + shape.offset(x, y, z);
        UNROLL for (int i = 0; i < RUN; ++i) if (z + i < planes) out[i * plane_len] = sums[i];
    }
}

constexpr int TILE_X = 128;
constexpr int TILE_Y = 32;

// Blurs plane blockIdx.z along y and then x.
KERNEL void __launch_bounds__(THREADS, 4) blur_in_planes(const FieldShape shape, const Weights along_y,
                                                         const Weights along_x, const float *__restrict__ in, float *out) {
    // With an odd pitch, the rows of a column lie in different banks.
    __shared__ float tile[TILE_Y][TILE_X + 2 * MAX_REACH + 1];
    const int first_x = blockIdx.x * TILE_X;
    const int first_y = blockIdx.y * TILE_Y;
    in += shape.offset(0, 0, blockIdx.z);
    out += shape.offset(0, 0, blockIdx.z);

    const int columns = TILE_X + 2 * along_x.reach;
    const bool is_inside = first_y >= along_y.reach && first_y + TILE_Y + along_y.reach <= shape.size[1];
    for (int run = threadIdx.x; run < columns * (TILE_Y / RUN); run += THREADS) {
        const int column = run % columns;
        const int row = run / columns * RUN;
        const int y = first_y + row;
        const float *line = in + min(max(first_x + column - along_x.reach, 0), shape.size[0] - 1);
        float sums[RUN];
        if (is_inside) {
            blur_run(along_y, [&](int step) { return line[(y + step) * shape.pitch]; }, sums);
        } else {
            const int last = shape.size[1] - 1;
            blur_run(along_y, [&](int step) { return line[min(max(y + step, 0), last) * shape.pitch]; }, sums);
        }
        UNROLL for (int i = 0; i < RUN; ++i) tile[row + i][column] = sums[i];
    }
    __syncthreads();

    // A warp takes four runs side by side in each of eight rows, so that it writes whole cache lines.
    for (int run = threadIdx.x; run < TILE_Y * (TILE_X / RUN); run += THREADS) {
        const int row = run / 4 % TILE_Y;
        const int column = (run / (4 * TILE_Y) * 4 + run % 4) * RUN;
        if (first_x + column >= shape.size[0] || first_y + row >= shape.size[1]) continue;
        float sums[RUN];
        const float *middle = &tile[row][along_x.reach + column];
        blur_run(along_x, [&](int step) { return middle[step]; }, sums);
        float4 *quads = (float4 *)(out + shape.offset(first_x + column, first_y + row, 0));
        quads[0] = make_float4(sums[0], sums[1], sums[2], sums[3]);
        quads[1] = make_float4(sums[4], sums[5], sums[6], sums[7]);
    }
}
