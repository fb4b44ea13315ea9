// Filters on the cells' values. The twin of crates/edit/src/cpu/seeds/cells.rs.
#pragma once

#include "cells.cuh"

KERNEL void denoise(const CellGrid grid, const float *values, const float per_edge, float *means) {
    const CellAt cell(grid);
    if (cell.offset >= grid.count()) return;
    const float here = values[cell.offset];
    float shift = 0.0f;
    float total = 1.0f;
    UNROLL for (int axis = 0; axis < 3; ++axis) {
        UNROLL for (int side = 0; side < 2; ++side) {
            const float step = cell.neighbour(grid, values, axis, side, not_a_number()) - here;
            const float weight = grid.closeness[axis] * likeness(step * per_edge);
            shift += is_nan(step) ? 0.0f : weight * step;
            total += is_nan(step) ? 0.0f : weight;
        }
    }
    means[cell.offset] = here + shift / total;
}

KERNEL void roughness(const CellGrid grid, const float *values, const float per_noise, float *results) {
    constexpr float LEAST_SQUARED_SLOPE = 0.02f;
    constexpr float GREATEST_SQUARED_SLOPE = 1e20f;
    const CellAt cell(grid);
    if (cell.offset >= grid.count()) return;
    const auto or_zero = [](float step) { return is_nan(step) ? 0.0f : step; };
    const float here = values[cell.offset];
    float square = 0.0f;
    UNROLL for (int axis = 0; axis < 3; ++axis) {
        const float before = cell.neighbour(grid, values, axis, 0, not_a_number());
        const float after = cell.neighbour(grid, values, axis, 1, not_a_number());
        const float rise = or_zero(after - here) + or_zero(here - before);
        const float slope = rise * 0.5f * per_noise;
        square += grid.closeness[axis] * (slope * slope);
    }
    const float bounded = fminf(square + LEAST_SQUARED_SLOPE, GREATEST_SQUARED_SLOPE);
    results[cell.offset] = is_nan(here) ? not_a_number() : 0.5f * rough_log(bounded);
}

struct Bins {
    float value_limits[VALUE_BINS];
    float roughness_limits[ROUGHNESS_BINS];
};

// The number of limits below a value. The last limit is infinite.
template <int COUNT> INLINE u8 bin_of(const float (&limits)[COUNT], float value) {
    int below = 0;
    UNROLL for (int half = COUNT / 2; half > 0; half /= 2)
        if (limits[below + half - 1] < value) below += half;
    return below;
}

KERNEL void bin(const CellGrid grid, const float *values, const float *roughnesses, const Bins *bins, uchar2 *binned) {
    const u64 offset = thread_index();
    if (offset >= grid.count()) return;
    binned[offset] =
        make_uchar2(bin_of(bins->value_limits, values[offset]), bin_of(bins->roughness_limits, roughnesses[offset]));
}

// Replaces each offset by the word that is there.
KERNEL void sample(const u32 *words, u32 *offsets, const u32 count) {
    const u64 index = thread_index();
    if (index < count) offsets[index] = words[offsets[index]];
}
