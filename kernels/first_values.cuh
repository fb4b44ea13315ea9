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
