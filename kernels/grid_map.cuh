// Where the voxels of one grid lie in another. The twin of crates/volume/src/grid_map.rs.
#pragma once

#include "common.cuh"

typedef long long i64;

// A point of the source, from the outer corner of its first voxel, with 32 bits of fraction.
struct Position {
    i64 along[3];

    INLINE int voxel(int axis) const { return (int)(along[axis] >> 32); }

    INLINE void advance(const Position &step, int count) {
        UNROLL for (int axis = 0; axis < 3; ++axis) along[axis] += step.along[axis] * count;
    }
};

struct GridMap {
    Position origin;
    Position steps[3];
    u32 source_dims[3];
    u32 target_dims[3];

    INLINE Position position(int x, int y, int z) const {
        Position at = origin;
        at.advance(steps[0], x);
        at.advance(steps[1], y);
        at.advance(steps[2], z);
        return at;
    }

    // A negative index becomes a huge one.
    INLINE bool reaches(const Position &at) const {
        return (u32)at.voxel(0) < source_dims[0] && (u32)at.voxel(1) < source_dims[1] && (u32)at.voxel(2) < source_dims[2];
    }

    // No axis is longer than 32,767 voxels, so the number of a row fits in 32 bits.
    INLINE u64 offset(u32 x, u32 y, u32 z) const { return (u64)(z * source_dims[1] + y) * source_dims[0] + x; }

    INLINE u64 nearest(const Position &at) const { return offset(at.voxel(0), at.voxel(1), at.voxel(2)); }
};
static_assert(sizeof(GridMap) == 120, "must match crates/volume/src/grid_map.rs");
