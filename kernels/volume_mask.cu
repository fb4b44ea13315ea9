// The voxels whose nearest voxel of another volume is in a range.
// The twin of crates/edit/src/cpu/volume_mask.rs.
#include "grid_map.cuh"

// As StoredRange in crates/edit/src/plan/range.rs.
struct TexelRange {
    float least, greatest;
    u32 first_rank, rank_span;
};

// A warp takes one row, a word at a time.
KERNEL void select_in_volume(const MaskShape shape, const GridMap map, const void *__restrict__ texels,
                             const u32 texel_bytes, const u32 order_flip, const TexelRange range, u32 *out) {
    const int y = blockIdx.x * blockDim.y + threadIdx.y;
    const int z = blockIdx.y;
    if (y >= shape.ny) return;
    Position at = map.position(threadIdx.x, y, z);
    for (int word = 0; word < shape.row_words; ++word) {
        bool is_inside = false;
        if (word * WARP + (int)threadIdx.x < shape.nx && map.reaches(at)) {
            const u64 offset = map.nearest(at);
            if (texel_bytes == 4) {
                const float value = ((const float *)texels)[offset];
                is_inside = value >= range.least && value <= range.greatest;
            } else {
                const u32 bits = texel_bytes == 1 ? ((const u8 *)texels)[offset] : ((const u16 *)texels)[offset];
                is_inside = (bits ^ order_flip) - range.first_rank <= range.rank_span;
            }
        }
        const u32 bits = __ballot_sync(ALL_LANES, is_inside);
        if (threadIdx.x == 0) out[shape.row(y, z) + word] = bits;
        at.advance(map.steps[0], WARP);
    }
}
