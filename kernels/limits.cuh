// Boxes and ranges that many threads widen. A least number is kept with its bits inverted, so that
// zeroed memory is empty and every limit is merged by taking the greatest.
#pragma once

#include "common.cuh"

// The first voxel along each axis, inverted, and then one past the last.
constexpr int BOX_LIMITS = 6;

// A box, and any further limits after it.
template <int COUNT> struct Limits {
    u32 values[COUNT];

    INLINE void raise(int index, u32 value) { values[index] = max(values[index], value); }

    // Takes in some voxels of a row: at least one, with bit 0 at `x`.
    INLINE void widen(u32 voxels, u32 x, u32 y, u32 z) {
        raise(0, ~(x + __ffs(voxels) - 1));
        raise(1, ~y);
        raise(2, ~z);
        raise(3, x + 32 - __clz(voxels));
        raise(4, y + 1);
        raise(5, z + 1);
    }

    // The whole warp calls this. Each lane writes one limit, so that all take a single request.
    INLINE void merge_warp_into(Limits *all) const {
        const int lane = threadIdx.x % WARP;
        u32 own = 0;
        UNROLL for (int index = 0; index < COUNT; ++index) {
            const u32 greatest = warp_reduce(values[index], [](u32 a, u32 b) { return max(a, b); });
            if (lane == index) own = greatest;
        }
        if (lane < COUNT) atomicMax(&all->values[lane], own);
    }
};
