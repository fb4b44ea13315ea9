// Set operations on masks, and the lasso. The twin of crates/edit/src/cpu/mask.rs.
#include "limits.cuh"

enum Combination : u32 { AND, OR, AND_NOT, NOT };

// Each of the three masks has a box of its own. A thread takes one word of plane blockIdx.y of `out`.
KERNEL void combine(const Combination how, const Mask first, const Mask second, const Mask out) {
    const u32 in_plane = blockIdx.x * blockDim.x + threadIdx.x;
    if (in_plane >= out.shape.plane_words()) return;
    const int word_x = in_plane % out.shape.row_words;
    const int x = out.min[0] + word_x * WARP;
    const int y = out.min[1] + in_plane / out.shape.row_words;
    const int z = out.min[2] + blockIdx.y;
    const u32 a = first.bits_from(x, y, z);
    const u32 b = second.bits_from(x, y, z);
    const u32 bits = how == AND ? a & b : how == OR ? a | b : how == AND_NOT ? a & ~b : ~a;
    out.words[out.shape.row(0, blockIdx.y) + in_plane] = bits & out.shape.valid_bits(word_x);
}

// Widens a box over a mask's voxels. A block takes one plane, so that few warps contend for the box.
KERNEL void mask_bounds(const Mask mask, Limits<BOX_LIMITS> *box) {
    const MaskShape &shape = mask.shape;
    const u32 *plane = mask.words + shape.row(0, blockIdx.x);
    Limits<BOX_LIMITS> own = {};
    _Pragma("unroll 4") for (u32 word = threadIdx.x; word < shape.plane_words(); word += blockDim.x) {
        const u32 bits = plane[word];
        if (!bits) continue;
        const u32 x = mask.min[0] + word % shape.row_words * WARP;
        own.widen(bits, x, mask.min[1] + word / shape.row_words, mask.min[2] + blockIdx.x);
    }
    if (__any_sync(ALL_LANES, own.values[0])) own.merge_warp_into(box);
}

// The outline's edges are sorted into horizontal bands, so a voxel is tested only against the few at its height.
struct Lasso {
    // Rows x, y and w of the projection, for voxel indices counted from `centre`.
    float projection[3][4];
    int centre[3];
    u32 band_count;
    float min[2], max[2];
    float bands_per_unit;
};
static_assert(sizeof(Lasso) == 84, "must match crates/edit/src/plan/lasso.rs");

struct __align__(16) OutlineEdge {
    float low_y, high_y, low_x, x_per_y;
};

// A warp takes one row, a word at a time.
KERNEL void lasso(const MaskShape shape, const Lasso lasso, const u32 *band_starts, const OutlineEdge *edges, u32 *out) {
    const int y = blockIdx.x * blockDim.y + threadIdx.y;
    const int z = blockIdx.y;
    if (y >= shape.ny) return;
    float of_row[3];
    UNROLL for (int r = 0; r < 3; ++r) {
        const float *row = lasso.projection[r];
        of_row[r] = row[1] * (float)(y - lasso.centre[1]) + row[2] * (float)(z - lasso.centre[2]) + row[3];
    }
    for (int word = 0; word < shape.row_words; ++word) {
        const int x = word * WARP + threadIdx.x;
        float clip[3];
        UNROLL for (int r = 0; r < 3; ++r) clip[r] = lasso.projection[r][0] * (float)(x - lasso.centre[0]) + of_row[r];
        const float px = clip[0] / clip[2];
        const float py = clip[1] / clip[2];
        bool inside = false;
        if (x < shape.nx && clip[2] > 0.0f && px >= lasso.min[0] && px <= lasso.max[0] && py >= lasso.min[1] &&
            py <= lasso.max[1]) {
            const u32 band = min((u32)((py - lasso.min[1]) * lasso.bands_per_unit), lasso.band_count - 1);
            for (u32 index = band_starts[band], stop = band_starts[band + 1]; index < stop; ++index) {
                const OutlineEdge edge = edges[index];
                inside ^= py >= edge.low_y && py < edge.high_y && px < edge.low_x + (py - edge.low_y) * edge.x_per_y;
            }
        }
        const u32 bits = __ballot_sync(ALL_LANES, inside);
        if (threadIdx.x == 0) out[shape.row(y, z) + word] = bits;
    }
}
