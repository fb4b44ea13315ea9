// Types and helpers for every kernel. NVRTC compiles these files with no other header.
//
// Results must equal the rayon back end's bit for bit, so float rules use only + - * / and sqrt,
// in the same order as their Rust twins, and are compiled with --fmad=false.
#pragma once

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

#define KERNEL extern "C" __global__
#define INLINE __device__ __forceinline__
#define UNROLL _Pragma("unroll")

constexpr u32 ALL_LANES = 0xffffffffu;
constexpr int WARP = 32;
constexpr u32 NONE = 0xffffffffu;

INLINE float infinity() { return __int_as_float(0x7f800000); }
INLINE bool is_finite(float value) { return fabsf(value) < infinity(); }

INLINE u64 thread_index() { return (u64)blockIdx.x * blockDim.x + threadIdx.x; }

template <typename T, typename Combine> INLINE T warp_reduce(T value, Combine combine) {
    UNROLL for (int lanes = WARP / 2; lanes > 0; lanes /= 2)
        value = combine(value, __shfl_xor_sync(ALL_LANES, value, lanes));
    return value;
}

INLINE u32 warp_or(u32 bits) {
    return warp_reduce(bits, [](u32 a, u32 b) { return a | b; });
}

// Bits `first` up to but not including `end`, for any two numbers.
INLINE u32 bit_span(int first, int end) {
    const auto below = [](int count) { return count >= 32 ? ~0u : count <= 0 ? 0u : (1u << count) - 1; };
    return below(end) & ~below(first);
}

// One bit per voxel, x fastest. Rows are padded to whole words, and the padding is always zero.
struct MaskShape {
    int nx, ny, nz;
    int row_words;

    INLINE u64 row(int y, int z) const { return ((u64)z * ny + y) * row_words; }
    INLINE u32 plane_words() const { return ny * row_words; }
    INLINE u32 valid_bits(int word_x) const { return bit_span(0, nx - word_x * 32); }
};

// A box of voxels as bits, with no voxel outside it. Its first x is a multiple of 32.
struct Mask {
    u32 *words;
    MaskShape shape;
    int min[3];
    int padding;

    // The bits of the volume's voxels from this one to the end of its word.
    INLINE u32 bits_from(int x, int y, int z) const {
        const u32 word_x = (x - min[0]) >> 5;
        const u32 own_y = y - min[1];
        const u32 own_z = z - min[2];
        if (word_x >= shape.row_words || own_y >= shape.ny || own_z >= shape.nz) return 0;
        return words[shape.row(own_y, own_z) + word_x] >> (x & 31);
    }

    // The word of one of the volume's voxels, which lies in the box.
    INLINE u32 *word_of(int x, int y, int z) const { return words + shape.row(y - min[1], z - min[2]) + (x - min[0]) / 32; }
};
static_assert(sizeof(Mask) == 40, "must match crates/edit/src/cuda/arguments.rs");

// A box of floats. Its first x and its pitch are multiples of 16, so a brick's row is four float4.
struct FieldShape {
    int min[3];
    int size[3];
    int pitch;
    int padding;

    INLINE u64 offset(int x, int y, int z) const { return ((u64)z * size[1] + y) * pitch + x; }
};
