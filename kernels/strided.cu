// Copies between a layer and another library's array in GPU memory, which may have any strides.
//
// A block turns a tile in shared memory, so that both sides are accessed in runs: the array along x
// or z, whichever is closer together, and the surface in whole rows. The tile is four voxels high
// because a surface interleaves neighbouring rows.
#include "brick.cuh"

constexpr int TILE_EDGE = 32;
constexpr int TILE_HEIGHT = 4;
// Odd pitches spread a run along any axis over the banks.
constexpr int ROW_PITCH = TILE_EDGE + 1;
constexpr int PLANE_PITCH = TILE_HEIGHT * ROW_PITCH + 1;
constexpr int TILE_WORDS = TILE_EDGE * PLANE_PITCH;

// As GpuArray in crates/edit/src/cuda/strided.rs.
struct Array {
    void *first;
    long long strides[3];
};

// The first voxel of this thread's row.
INLINE RowAt row_of_thread() {
    RowAt at(0, 0, 0);
    at.x = blockIdx.x * TILE_EDGE + threadIdx.x % 2 * EDGE;
    at.y = blockIdx.y * TILE_HEIGHT + threadIdx.x / 2 % TILE_HEIGHT;
    at.z = blockIdx.z * TILE_EDGE + threadIdx.x / (2 * TILE_HEIGHT);
    return at;
}

INLINE int place_in_tile(int x, int y, int z) {
    return z % TILE_EDGE * PLANE_PITCH + y % TILE_HEIGHT * ROW_PITCH + x % TILE_EDGE;
}

// Visits this thread's share of the tile, with each voxel's offset in the array and in the tile.
template <typename Visit> INLINE void for_each_voxel(const Array &array, int nx, int ny, int nz, Visit visit) {
    constexpr int WARPS = BRICK_THREADS / WARP;
    const bool runs_along_x = llabs(array.strides[0]) <= llabs(array.strides[2]);
    const int lane = threadIdx.x % WARP;
    UNROLL for (int turn = 0; turn < TILE_EDGE / WARPS; ++turn) {
        const int across = turn * WARPS + threadIdx.x / WARP;
        const int x = blockIdx.x * TILE_EDGE + (runs_along_x ? lane : across);
        const int z = blockIdx.z * TILE_EDGE + (runs_along_x ? across : lane);
        UNROLL for (int row = 0; row < TILE_HEIGHT; ++row) {
            const int y = blockIdx.y * TILE_HEIGHT + row;
            const long long offset = x * array.strides[0] + y * array.strides[1] + z * array.strides[2];
            visit(x < nx && y < ny && z < nz, offset, place_in_tile(x, y, z));
        }
    }
}

// An array at address 0 reads as zeros.
template <int BYTES> INLINE void load_tile(const Array &array, int nx, int ny, int nz, u32 *tile) {
    const auto *texels = (const typename TexelOf<BYTES>::Type *)array.first;
    for_each_voxel(array, nx, ny, nz, [&](bool is_inside, long long offset, int place) {
        tile[place] = is_inside && texels ? __ldg(texels + offset) : 0;
    });
    __syncthreads();
}

template <int BYTES> INLINE void copy_in(const Array &array, const Layer &layer, u32 flip, u32 *tile) {
    load_tile<BYTES>(array, layer.nx, layer.ny, layer.nz, tile);
    const RowAt at = row_of_thread();
    const u32 *texels = tile + place_in_tile(at.x, at.y, at.z);
    Row<BYTES> row = {};
    UNROLL for (int i = 0; i < EDGE; ++i) row.set(i, texels[i] ^ flip);
    layer.write(at, row, layer.voxels_inside(at));
}

template <int BYTES> INLINE void copy_out(const Array &array, const Layer &layer, u32 flip, u32 *tile) {
    const RowAt at = row_of_thread();
    const Row<BYTES> row = layer.read<BYTES>(at);
    UNROLL for (int i = 0; i < EDGE; ++i) tile[place_in_tile(at.x, at.y, at.z) + i] = row.get(i) ^ flip;
    __syncthreads();
    auto *texels = (typename TexelOf<BYTES>::Type *)array.first;
    for_each_voxel(array, layer.nx, layer.ny, layer.nz, [&](bool is_inside, long long offset, int place) {
        if (is_inside) texels[offset] = tile[place];
    });
}

// `flip` has the bits in which a texel differs from the array's number.
BRICK_KERNEL array_to_layer(const Array array, const Layer layer, const u32 flip) {
    __shared__ u32 tile[TILE_WORDS];
    WITH_BYTES(layer.texel_bytes, copy_in<SIZE>(array, layer, flip, tile));
}

BRICK_KERNEL layer_to_array(const Array array, const Layer layer, const u32 flip) {
    __shared__ u32 tile[TILE_WORDS];
    WITH_BYTES(layer.texel_bytes, copy_out<SIZE>(array, layer, flip, tile));
}

// The voxels whose byte is not zero.
BRICK_KERNEL array_to_mask(const Array array, const MaskShape shape, u16 *mask) {
    __shared__ u32 tile[TILE_WORDS];
    load_tile<1>(array, shape.nx, shape.ny, shape.nz, tile);
    const RowAt at = row_of_thread();
    if (at.y >= shape.ny || at.z >= shape.nz) return;
    u32 bits = 0;
    UNROLL for (int i = 0; i < EDGE; ++i) bits |= (tile[place_in_tile(at.x, at.y, at.z) + i] != 0) << i;
    mask[shape.row(at.y, at.z) * 2 + at.x / EDGE] = bits;
}
