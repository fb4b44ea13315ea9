// The grid of cells that labels grow on, as in crates/edit/src/backend/seeds and cuda/seeds.rs.
#pragma once

#include "common.cuh"

constexpr int VALUE_BINS = 128;
constexpr int ROUGHNESS_BINS = 32;
constexpr float UNREACHED = 1e30f;

struct CellGrid {
    int min_voxel[3], end_voxel[3];
    int voxels_per_cell[3];
    int size[3];
    float step[3];
    float closeness[3];

    INLINE int stride(int axis) const { return axis == 0 ? 1 : axis == 1 ? size[0] : size[0] * size[1]; }
    INLINE int count() const { return size[0] * size[1] * size[2]; }
};

// This thread's cell, in a launch with a thread for each.
struct CellAt {
    int offset;
    int at[3];

    INLINE CellAt(const CellGrid &grid) : offset(thread_index()) {
        const int row = offset / grid.size[0];
        at[0] = offset % grid.size[0];
        at[1] = row % grid.size[1];
        at[2] = row / grid.size[1];
    }

    // The neighbour on side 0, before the cell, or on side 1. Beyond the grid it is `blank`.
    INLINE float neighbour(const CellGrid &grid, const float *values, int axis, int side, float blank) const {
        if (side == 0) return at[axis] > 0 ? values[offset - grid.stride(axis)] : blank;
        return at[axis] + 1 < grid.size[axis] ? values[offset + grid.stride(axis)] : blank;
    }
};

struct Cells {
    const float *values;
    // Those of the value and of the roughness.
    const uchar2 *bins;
    const u16 *seeds;
    CellGrid grid;
    u32 surroundings;
    u32 padding;
};
static_assert(sizeof(Cells) == 104, "must match crates/edit/src/cuda/seeds.rs");

struct Race {
    u32 *owners;
    float *times;
    float *surroundings_times;
};

INLINE float not_a_number() { return __int_as_float(0x7fc00000); }
INLINE bool is_nan(float value) { return value != value; }
INLINE float within(float value, float limit) { return fminf(fmaxf(value, -limit), limit); }

// 1 for no difference, falling to a half at a difference of 1.
INLINE float likeness(float difference) { return 1.0f / (1.0f + difference * difference); }

// The natural logarithm, straight between powers of two.
INLINE float rough_log(float value) {
    constexpr float PER_BIT = 0.693147182f / (1 << 23);
    constexpr float AT_ONE = 88.02969f;
    return (float)__float_as_uint(value) * PER_BIT - AT_ONE;
}
