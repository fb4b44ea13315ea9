// A box of a layer as it was when the transaction began, read as floats.
// The twin of crates/edit/src/cpu/first_values.rs.
#pragma once

#include "brick.cuh"

enum Channel : u32 { VALUE, FINITE_OR_ZERO, IS_FINITE, LABEL };

struct FirstValues {
    Layer layer;
    // For each brick of the volume, the slot of its first values or NONE. Null if no brick has one.
    const u32 *slots;
    FieldShape shape;
    Channel channel;
    u32 padding;

    INLINE u32 slot_of(RowAt at) const {
        const u32 across = (layer.nx + EDGE - 1) / EDGE;
        const u32 down = (layer.ny + EDGE - 1) / EDGE;
        return slots ? slots[(at.z / EDGE * down + at.y / EDGE) * across + at.x / EDGE] : NONE;
    }

    template <int BYTES> INLINE void read_row_of(RowAt at, float4 *quads) const {
        const u32 slot = slot_of(at);
        const u32 row_in_brick = at.z % EDGE * EDGE + at.y % EDGE;
        const Row<BYTES> row = slot == NONE ? layer.read<BYTES>(at) : layer.read_slot<BYTES>(slot, row_in_brick);
        float values[EDGE];
        UNROLL for (int i = 0; i < EDGE; ++i) {
            values[i] = layer.decode<BYTES>(row.get(i));
            if (BYTES < 4) continue;
            // Adding zero makes -0 into +0, so that equal values have equal bits.
            values[i] += 0.0f;
            if (channel == IS_FINITE) values[i] = is_finite(values[i]);
            else if (channel == FINITE_OR_ZERO && !is_finite(values[i])) values[i] = 0.0f;
        }
        UNROLL for (int q = 0; q < 4; ++q)
            quads[q] = make_float4(values[4 * q], values[4 * q + 1], values[4 * q + 2], values[4 * q + 3]);
    }

    // Reads a brick's row, whose first voxel is inside the volume. Only floats have several channels.
    INLINE void read_row(RowAt at, float4 *quads) const { WITH_BYTES(layer.texel_bytes, read_row_of<SIZE>(at, quads)); }
};
static_assert(sizeof(FirstValues) == 96, "must match crates/edit/src/cuda/arguments.rs");

constexpr int COPY_TILE_X = 128;
constexpr int COPY_TILE_Y = 32;

// Makes a tile of plane blockIdx.z of `field` from the source's plane that is `first_plane` further on.
// The rows pass through shared memory, since it is five times as fast for a warp to write one
// whole row of the tile as for each thread to write the row that it has read.
template <typename Convert> INLINE void copy_tile(const FirstValues &source, int first_plane, float *field, Convert convert) {
    // The extra quad puts neighbouring rows in different banks.
    __shared__ float4 tile[COPY_TILE_Y][COPY_TILE_X / 4 + 1];
    const FieldShape &shape = source.shape;
    const int first_x = blockIdx.x * COPY_TILE_X;
    const int first_y = blockIdx.y * COPY_TILE_Y;
    const int own_x = threadIdx.x / 8 % 8 * EDGE;
    const int own_y = threadIdx.x / 64 * 8 + threadIdx.x % 8;
    if (first_x + own_x < shape.size[0] && first_y + own_y < shape.size[1]) {
        const int z = shape.min[2] + first_plane + blockIdx.z;
        const int3 voxel = make_int3(shape.min[0] + first_x + own_x, shape.min[1] + first_y + own_y, z);
        source.read_row(RowAt(voxel), &tile[own_y][own_x / 4]);
    }
    __syncthreads();
    const int x = first_x + threadIdx.x % WARP * 4;
    UNROLL for (int step = 0; step < COPY_TILE_Y; step += BRICK_THREADS / WARP) {
        const int row = step + threadIdx.x / WARP;
        if (x >= shape.pitch || first_y + row >= shape.size[1]) return;
        const float4 quad = tile[row][threadIdx.x % WARP];
        *(float4 *)(field + shape.offset(x, first_y + row, blockIdx.z)) =
            make_float4(convert(quad.x), convert(quad.y), convert(quad.z), convert(quad.w));
    }
}
