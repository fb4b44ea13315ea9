// Bricks and their rows. A block of 256 threads takes one 16x16x16 brick, and a thread one row.
//
// A row moves as whole 16-byte words, which is three times as fast as texel by texel. A surface
// silently drops a word that straddles the end of the volume, so the last word goes texel by texel.
#pragma once

#include "common.cuh"

constexpr int EDGE = 16;
constexpr int BRICK_THREADS = EDGE * EDGE;
constexpr u32 SLOTS_PER_PAGE = 512;

#define BRICK_KERNEL KERNEL void __launch_bounds__(BRICK_THREADS)

// One brick's part in a pass.
struct __align__(16) Job {
    u16 x, y, z;
    // The `before` slot is reserved but empty: the layer still holds the transaction's first values.
    u16 fresh;
    u32 before;
    u32 source;

    INLINE bool is_kept() const { return before != NONE && !fresh; }
};

// The first voxel of this thread's row.
struct RowAt {
    int x, y, z;

    INLINE RowAt(int brick_x, int brick_y, int brick_z)
        : x(brick_x * EDGE), y(brick_y * EDGE + threadIdx.x % EDGE), z(brick_z * EDGE + threadIdx.x / EDGE) {}

    // Any other row, from its first voxel.
    INLINE RowAt(int3 voxel) : x(voxel.x), y(voxel.y), z(voxel.z) {}
};

// 16 texels of BYTES bytes each. Indices must be constants after unrolling, to stay in registers.
template <int BYTES> struct Row {
    static constexpr int PER_WORD = 4 / BYTES;
    static constexpr u32 TEXEL_MASK = ~0u >> (32 - 8 * BYTES);

    u32 words[4 * BYTES];

    INLINE u32 get(int i) const { return words[i / PER_WORD] >> (i % PER_WORD * 8 * BYTES) & TEXEL_MASK; }

    INLINE void set(int i, u32 bits) {
        const int first = i % PER_WORD * BYTES;
        const u32 nibbles = (0xffffu >> (16 - 4 * BYTES)) << (4 * first);
        const u32 selector = (0x3210 & ~nibbles) | ((0x7654 << (4 * first)) & nibbles);
        words[i / PER_WORD] = __byte_perm(words[i / PER_WORD], bits, selector);
    }

    INLINE uint4 quad(int q) const {
        return make_uint4(words[4 * q], words[4 * q + 1], words[4 * q + 2], words[4 * q + 3]);
    }

    INLINE void set_quad(int q, uint4 quad) {
        words[4 * q] = quad.x;
        words[4 * q + 1] = quad.y;
        words[4 * q + 2] = quad.z;
        words[4 * q + 3] = quad.w;
    }

    // A bit for each texel that differs. A whole word is compared at once.
    INLINE u32 differing(const Row &other) const {
        constexpr u32 TOP_BITS = BYTES == 1 ? 0x80808080 : 0x80008000;
        u32 bits = 0;
        UNROLL for (int w = 0; w < 4 * BYTES; ++w) {
            const u32 difference = words[w] ^ other.words[w];
            // Adding all ones below a texel's top bit carries into it if any of those bits is set.
            const u32 tops = ((difference & ~TOP_BITS) + ~TOP_BITS | difference) & TOP_BITS;
            if (BYTES == 1) bits += (tops >> 7) * 0x01020408 >> 24 << 4 * w;
            else if (BYTES == 2) bits += tops >> (15 - 2 * w);
            else if (difference) bits |= 1 << w;
        }
        return BYTES == 2 ? (bits | bits >> 15) & 0xffff : bits;
    }
};

template <int BYTES> struct TexelOf;
template <> struct TexelOf<1> { typedef u8 Type; };
template <> struct TexelOf<2> { typedef u16 Type; };
template <> struct TexelOf<4> { typedef u32 Type; };

// A layer's voxels, the pool that keeps copies of its bricks, and what its texels mean.
struct Layer {
    cudaSurfaceObject_t surface;
    uint4 *const *pages;
    int nx, ny, nz;
    int texel_bytes;
    u32 order_flip;
    u32 is_integer;
    float least, greatest;

    template <int BYTES> INLINE float decode(u32 bits) const {
        return BYTES == 4 ? __uint_as_float(bits) : (float)(bits ^ order_flip) + least;
    }

    template <int BYTES> INLINE u32 encode(float stored) const {
        return BYTES == 4 ? __float_as_uint(stored) : (u32)(stored - least) ^ order_flip;
    }

    INLINE u32 voxels_inside(RowAt at) const {
        return at.y < ny && at.z < nz ? bit_span(0, min(nx - at.x, EDGE)) : 0;
    }

    // Texels outside the volume read as zero.
    template <int BYTES> INLINE Row<BYTES> read(RowAt at) const {
        constexpr int PER_QUAD = 16 / BYTES;
        Row<BYTES> row = {};
        if (at.y >= ny || at.z >= nz) return row;
        UNROLL for (int q = 0; q < BYTES; ++q) {
            const int x = at.x + q * PER_QUAD;
            if (x + PER_QUAD <= nx) {
                row.set_quad(q, surf3Dread<uint4>(surface, x * BYTES, at.y, at.z));
                continue;
            }
            UNROLL for (int i = 0; i < PER_QUAD - 1; ++i) {
                if (x + i >= nx) break;
                typedef typename TexelOf<BYTES>::Type Texel;
                row.set(q * PER_QUAD + i, surf3Dread<Texel>(surface, (x + i) * BYTES, at.y, at.z));
            }
        }
        return row;
    }

    // Writes the words that hold one of `voxels`, which are all inside the volume.
    template <int BYTES> INLINE void write(RowAt at, const Row<BYTES> &row, u32 voxels) const {
        constexpr int PER_QUAD = 16 / BYTES;
        UNROLL for (int q = 0; q < BYTES; ++q) {
            const int x = at.x + q * PER_QUAD;
            if (!(voxels >> q * PER_QUAD & (1 << PER_QUAD) - 1)) continue;
            if (x + PER_QUAD <= nx) {
                surf3Dwrite(row.quad(q), surface, x * BYTES, at.y, at.z);
                continue;
            }
            UNROLL for (int i = 0; i < PER_QUAD - 1; ++i) {
                if (x + i >= nx) break;
                const typename TexelOf<BYTES>::Type texel = row.get(q * PER_QUAD + i);
                surf3Dwrite(texel, surface, (x + i) * BYTES, at.y, at.z);
            }
        }
    }

    INLINE uint4 *slot_row(u32 slot, u32 row_in_brick, int bytes) const {
        return pages[slot / SLOTS_PER_PAGE] + (slot % SLOTS_PER_PAGE * BRICK_THREADS + row_in_brick) * bytes;
    }

    template <int BYTES> INLINE Row<BYTES> read_slot(u32 slot, u32 row_in_brick = threadIdx.x) const {
        Row<BYTES> row;
        const uint4 *quads = slot_row(slot, row_in_brick, BYTES);
        UNROLL for (int q = 0; q < BYTES; ++q) row.set_quad(q, quads[q]);
        return row;
    }

    template <int BYTES> INLINE void write_slot(u32 slot, const Row<BYTES> &row) const {
        uint4 *quads = slot_row(slot, threadIdx.x, BYTES);
        UNROLL for (int q = 0; q < BYTES; ++q) quads[q] = row.quad(q);
    }

    // The row as it was when the transaction began.
    template <int BYTES> INLINE Row<BYTES> read_first(RowAt at, bool is_kept, u32 slot) const {
        return is_kept ? read_slot<BYTES>(slot) : read<BYTES>(at);
    }
};

// Evaluates an expression with the constant SIZE equal to `texel_bytes`.
#define WITH_BYTES(texel_bytes, ...)                                                                \
    ((texel_bytes) == 1   ? [&] { constexpr int SIZE = 1; return __VA_ARGS__; }()                  \
     : (texel_bytes) == 2 ? [&] { constexpr int SIZE = 2; return __VA_ARGS__; }()                  \
                          : [&] { constexpr int SIZE = 4; return __VA_ARGS__; }())
