// Copies between a layer and another library's array in GPU memory, which may have any strides.
//
// A block turns a tile in shared memory, so that both sides are accessed in runs: the array along x
// or z, whichever is closer together, and the surface in 16-byte quads. The tile is two voxels high
// because a surface interleaves pairs of rows. Each texel size has kernels of its own, as one for all
// would reserve the widest tile and run fewer blocks at once.
#include "common.cuh"

constexpr int TILE_X = 32;
constexpr int TILE_Y = 2;
constexpr int TILE_Z = 64;
constexpr int THREADS = 256;

// As GpuArray in crates/edit/src/cuda/strided.rs.
struct Array {
    void *first;
    long long strides[3];
};

struct Voxel {
    int x, y, z;
};

INLINE Voxel in_volume(Voxel in_tile) {
    return {(int)blockIdx.x * TILE_X + in_tile.x, (int)blockIdx.y * TILE_Y + in_tile.y,
            (int)blockIdx.z * TILE_Z + in_tile.z};
}

INLINE bool is_inside(Voxel at, const MaskShape &shape) {
    return at.x < shape.nx && at.y < shape.ny && at.z < shape.nz;
}

template <typename Texel> struct Tile {
    static constexpr int BYTES = sizeof(Texel);
    static constexpr int PER_QUAD = 16 / BYTES;
    static constexpr int QUADS_PER_ROW = TILE_X / PER_QUAD;
    static constexpr int QUADS_PER_THREAD = QUADS_PER_ROW * TILE_Y * TILE_Z / THREADS;
    // A word of padding spreads a run along any axis over the banks.
    static constexpr int ROW_PITCH = TILE_X + 4 / BYTES;
    static constexpr int PLANE_PITCH = TILE_Y * ROW_PITCH + 4 / BYTES;

    __align__(4) Texel texels[TILE_Z * PLANE_PITCH];

    INLINE Texel *at(Voxel voxel) { return texels + voxel.z * PLANE_PITCH + voxel.y * ROW_PITCH + voxel.x; }

    // The first voxel of one of this thread's quads.
    static INLINE Voxel quad(int turn) {
        const int index = turn * THREADS + threadIdx.x;
        return {index % QUADS_PER_ROW * PER_QUAD, index / QUADS_PER_ROW % TILE_Y, index / QUADS_PER_ROW / TILE_Y};
    }

    // Visits this thread's share of the voxels, with their places in the array and in the tile.
    template <bool ALONG_X, typename Visit> INLINE void visit_runs(const Array &array, const MaskShape &shape, Visit visit) {
        constexpr int RUN = ALONG_X ? TILE_X : TILE_Z;
        constexpr int RUNS_AT_ONCE = THREADS / RUN;
        const int along = threadIdx.x % RUN;
        const int across = threadIdx.x / RUN;
        const Voxel start = {ALONG_X ? along : across, 0, ALONG_X ? across : along};
        const Voxel origin = in_volume(start);
        Texel *const first =
            (Texel *)array.first + origin.x * array.strides[0] + origin.y * array.strides[1] + origin.z * array.strides[2];
        UNROLL for (int step = 0; step < TILE_X * TILE_Z / RUN; step += RUNS_AT_ONCE) {
            UNROLL for (int y = 0; y < TILE_Y; ++y) {
                const Voxel voxel = {start.x + (ALONG_X ? 0 : step), y, start.z + (ALONG_X ? step : 0)};
                Texel *const element = first + step * array.strides[ALONG_X ? 2 : 0] + y * array.strides[1];
                if (is_inside(in_volume(voxel), shape)) visit(element, at(voxel));
            }
        }
    }

    template <typename Visit> INLINE void visit_voxels(const Array &array, const MaskShape &shape, Visit visit) {
        if (llabs(array.strides[0]) <= llabs(array.strides[2])) visit_runs<true>(array, shape, visit);
        else visit_runs<false>(array, shape, visit);
    }

    // An array at address 0 reads as zeros. What is outside the volume stays undefined.
    INLINE void load(const Array &array, const MaskShape &shape, Texel flip) {
        if (array.first) visit_voxels(array, shape, [&](Texel *element, Texel *texel) { *texel = __ldg(element) ^ flip; });
        else visit_voxels(array, shape, [](Texel *, Texel *texel) { *texel = 0; });
        __syncthreads();
    }
};

// A surface silently drops a quad that straddles the end of a row, so that one goes texel by texel.
template <typename Texel>
INLINE void array_to_layer(const Array &array, cudaSurfaceObject_t surface, const MaskShape &shape, Texel flip) {
    __shared__ Tile<Texel> tile;
    constexpr int BYTES = sizeof(Texel);
    tile.load(array, shape, flip);
    UNROLL for (int turn = 0; turn < Tile<Texel>::QUADS_PER_THREAD; ++turn) {
        const Texel *texels = tile.at(Tile<Texel>::quad(turn));
        const Voxel at = in_volume(Tile<Texel>::quad(turn));
        if (!is_inside(at, shape)) continue;
        if (at.x + Tile<Texel>::PER_QUAD <= shape.nx) {
            const u32 *words = (const u32 *)texels;
            surf3Dwrite(make_uint4(words[0], words[1], words[2], words[3]), surface, at.x * BYTES, at.y, at.z);
            continue;
        }
        _Pragma("unroll 1") for (int x = at.x; x < shape.nx; ++x) surf3Dwrite(texels[x - at.x], surface, x * BYTES, at.y, at.z);
    }
}

template <typename Texel>
INLINE void layer_to_array(const Array &array, cudaSurfaceObject_t surface, const MaskShape &shape, Texel flip) {
    __shared__ Tile<Texel> tile;
    constexpr int BYTES = sizeof(Texel);
    // All reads are started before the first is waited for.
    uint4 quads[Tile<Texel>::QUADS_PER_THREAD];
    UNROLL for (int turn = 0; turn < Tile<Texel>::QUADS_PER_THREAD; ++turn) {
        const Voxel at = in_volume(Tile<Texel>::quad(turn));
        quads[turn] = surf3Dread<uint4>(surface, at.x * BYTES, at.y, at.z, cudaBoundaryModeZero);
    }
    UNROLL for (int turn = 0; turn < Tile<Texel>::QUADS_PER_THREAD; ++turn) {
        Texel *texels = tile.at(Tile<Texel>::quad(turn));
        const Voxel at = in_volume(Tile<Texel>::quad(turn));
        if (!is_inside(at, shape)) continue;
        if (at.x + Tile<Texel>::PER_QUAD <= shape.nx) {
            u32 *words = (u32 *)texels;
            words[0] = quads[turn].x;
            words[1] = quads[turn].y;
            words[2] = quads[turn].z;
            words[3] = quads[turn].w;
            continue;
        }
        _Pragma("unroll 1") for (int x = at.x; x < shape.nx; ++x) texels[x - at.x] = surf3Dread<Texel>(surface, x * BYTES, at.y, at.z);
    }
    __syncthreads();
    tile.visit_voxels(array, shape, [&](Texel *element, Texel *texel) { *element = *texel ^ flip; });
}

// `flip` has the bits in which a texel differs from the array's number.
#define COPY_KERNEL(NAME, BITS)                                                                     \
    KERNEL void __launch_bounds__(THREADS)                                                          \
        NAME##_##BITS(const Array array, const cudaSurfaceObject_t surface, const MaskShape shape, const u32 flip) { \
        NAME<u##BITS>(array, surface, shape, flip);                                                 \
    }

COPY_KERNEL(array_to_layer, 8)
COPY_KERNEL(array_to_layer, 16)
COPY_KERNEL(array_to_layer, 32)
COPY_KERNEL(layer_to_array, 8)
COPY_KERNEL(layer_to_array, 16)
COPY_KERNEL(layer_to_array, 32)

// The voxels whose byte is not zero. A thread's one quad is half a word of the mask.
KERNEL void __launch_bounds__(THREADS) array_to_mask(const Array array, const MaskShape shape, u16 *mask) {
    __shared__ Tile<u8> tile;
    tile.load(array, shape, 0);
    const u8 *bytes = tile.at(Tile<u8>::quad(0));
    const Voxel at = in_volume(Tile<u8>::quad(0));
    if (at.y >= shape.ny || at.z >= shape.nz) return;
    u32 bits = 0;
    UNROLL for (int i = 0; i < 16; ++i) bits |= (bytes[i] != 0) << i;
    mask[shape.row(at.y, at.z) * 2 + at.x / 16] = bits & bit_span(0, shape.nx - at.x);
}
