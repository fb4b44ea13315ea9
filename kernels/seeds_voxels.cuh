// From voxels to cells and back. The twin of crates/edit/src/cpu/seeds/voxels.rs.
#pragma once

#include "cells.cuh"

constexpr u32 OUTSIDE = 1;
constexpr int NEIGHBOURS = 27;

struct SeededVoxels {
    const float *values;
    float *labels;
    const u16 *stamps;
    const u16 *number_of_label;
    FieldShape shape;
};
static_assert(sizeof(SeededVoxels) == 64, "must match crates/edit/src/cuda/seeds.rs");

struct Corners {
    int min[3], end[3];
};

INLINE u64 offset_of(const FieldShape &shape, int x, int y, int z) {
    return shape.offset(x - shape.min[0], y - shape.min[1], z - shape.min[2]);
}

KERNEL void stamp(const Mask mask, const Corners box, const u32 number, const FieldShape shape, u16 *stamps) {
    const int x = box.min[0] + blockIdx.x * blockDim.x + threadIdx.x;
    const int y = box.min[1] + blockIdx.y * blockDim.y + threadIdx.y;
    const int z = box.min[2] + blockIdx.z;
    if (x >= box.end[0] || y >= box.end[1]) return;
    if (mask.bits_from(x, y, z) & 1) stamps[offset_of(shape, x, y, z)] = number;
}

KERNEL void shrink(const SeededVoxels voxels, const CellGrid grid, float *values, u16 *seeds) {
    constexpr double GREATEST_VALUE = 1e30;
    const CellAt cell(grid);
    if (cell.offset >= grid.count()) return;
    Corners inside;
    UNROLL for (int axis = 0; axis < 3; ++axis) {
        inside.min[axis] = grid.min_voxel[axis] + cell.at[axis] * grid.voxels_per_cell[axis];
        inside.end[axis] = min(inside.min[axis] + grid.voxels_per_cell[axis], grid.end_voxel[axis]);
    }
    double sum = 0.0;
    u32 finite = 0;
    u32 number = 0;
    bool has_several_numbers = false;
    u32 stamped = 0;
    for (int z = inside.min[2]; z < inside.end[2]; ++z) {
        for (int y = inside.min[1]; y < inside.end[1]; ++y) {
            _Pragma("unroll 1") for (int x = inside.min[0]; x < inside.end[0]; ++x) {
                const u64 at = offset_of(voxels.shape, x, y, z);
                const float value = voxels.values[at];
                if (is_finite(value)) {
                    sum += value;
                    finite += 1;
                }
                const u32 painted = voxels.number_of_label[(u32)voxels.labels[at]];
                if (painted != 0) {
                    has_several_numbers |= number != 0 && number != painted;
                    number = painted;
                }
                stamped = max(stamped, (u32)voxels.stamps[at]);
            }
        }
    }
    values[cell.offset] = finite ? (float)fmin(fmax(sum / finite, -GREATEST_VALUE), GREATEST_VALUE) : not_a_number();
    seeds[cell.offset] = stamped != 0 || has_several_numbers ? stamped : number;
}

// A voxel's cell and those that touch it, x fastest. At the grid's edge the last cell is repeated.
struct Voters {
    // For each axis, those of the cell before, the voxel's own and the one after.
    int offsets[3][3];
    float nearness[3][3];

    INLINE Voters(const CellGrid &grid, const int (&from_first)[3]) {
        UNROLL for (int axis = 0; axis < 3; ++axis) {
            const int per_cell = grid.voxels_per_cell[axis];
            const int at = from_first[axis] / per_cell;
            offsets[axis][0] = max(at - 1, 0) * grid.stride(axis);
            offsets[axis][1] = at * grid.stride(axis);
            offsets[axis][2] = min(at + 1, grid.size[axis] - 1) * grid.stride(axis);
            // A quadratic B-spline.
            const float after = ((float)(from_first[axis] - at * per_cell) + 0.5f) / (float)per_cell;
            const float before = 1.0f - after;
            nearness[axis][0] = 0.5f * before * before;
            nearness[axis][1] = 0.5f + before * after;
            nearness[axis][2] = 0.5f * after * after;
        }
    }

    INLINE int offset(int i) const { return offsets[0][i % 3] + offsets[1][i / 3 % 3] + offsets[2][i / 9]; }
    INLINE float near(int i) const { return nearness[0][i % 3] * nearness[1][i / 3 % 3] * nearness[2][i / 9]; }
};

// The number with the most votes for a voxel.
INLINE u32 choice(const Cells &cells, const Voters &voters, const u16 *all_winners, const float *strengths, float value,
                  float per_difference) {
    constexpr float LEAST_VOTE = 0.05f;
    u32 winners[NEIGHBOURS];
    u32 least = NONE;
    u32 greatest = 0;
    UNROLL for (int i = 0; i < NEIGHBOURS; ++i) {
        winners[i] = all_winners[voters.offset(i)];
        least = min(least, winners[i]);
        greatest = max(greatest, winners[i]);
    }
    if (least == greatest) return least;

    float votes[NEIGHBOURS];
    UNROLL for (int i = 0; i < NEIGHBOURS; ++i) {
        const float difference = cells.values[voters.offset(i)] - value;
        const float like = likeness(difference * per_difference);
        const float vote = voters.near(i) * (like * like) * (fabsf(strengths[voters.offset(i)]) + LEAST_VOTE);
        votes[i] = is_nan(difference) ? 0.0f : vote;
    }
    u32 chosen = winners[NEIGHBOURS / 2];
    float most = 0.0f;
    for (u32 number = least; number != NONE;) {
        float total = 0.0f;
        u32 next = NONE;
        UNROLL for (int i = 0; i < NEIGHBOURS; ++i) {
            total += winners[i] == number ? votes[i] : 0.0f;
            if (winners[i] > number) next = min(next, winners[i]);
        }
        if (total > most) {
            most = total;
            chosen = number;
        }
        number = next;
    }
    return chosen;
}

// Replaces the labels that the voxels had by those that they are given.
KERNEL void enlarge(const SeededVoxels voxels, const Cells cells, const u16 *winners, const float *strengths,
                    const float per_difference, const u16 *label_of_number, const u32 background) {
    const CellGrid &grid = cells.grid;
    const int from_first[3] = {int(blockIdx.x * blockDim.x + threadIdx.x), int(blockIdx.y * blockDim.y + threadIdx.y),
                               int(blockIdx.z)};
    const int x = grid.min_voxel[0] + from_first[0];
    const int y = grid.min_voxel[1] + from_first[1];
    if (x >= grid.end_voxel[0] || y >= grid.end_voxel[1]) return;
    const u64 at = offset_of(voxels.shape, x, y, grid.min_voxel[2] + from_first[2]);
    const u32 before = (u32)voxels.labels[at];
    const u32 painted = voxels.number_of_label[before];
    const float value = voxels.values[at];
    u32 number = voxels.stamps[at];
    if (number == 0) number = painted;
    if (number == 0 && before != 0) return;
    if (number == 0 && is_finite(value))
        number = choice(cells, Voters(grid, from_first), winners, strengths, value, per_difference);
    const bool is_kept = number == OUTSIDE && painted == OUTSIDE && before != background;
    if (!is_kept) voxels.labels[at] = label_of_number[number];
}
