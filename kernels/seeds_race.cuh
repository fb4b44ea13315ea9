// Races from the seeds. The twin of crates/edit/src/cpu/seeds/race.rs.
//
// A thread sweeps one line of cells, forward and back. No line reads another in the same launch.
#pragma once

#include "cells.cuh"

struct Terrain {
    float evidence[VALUE_BINS];
    float pace_by_value[VALUE_BINS];
    float pace_by_roughness[ROUGHNESS_BINS];
    float time_per_value;
    float time_per_evidence;
};

KERNEL void start_race(const Cells cells, const u32 *earlier_owners, const float *earlier_strengths,
                       const float sure_strength, const Race race) {
    const u64 offset = thread_index();
    if (offset >= cells.grid.count()) return;
    const u32 seed = cells.seeds[offset];
    u32 owner = seed == cells.surroundings ? 0 : seed;
    if (seed == 0 && earlier_owners && earlier_strengths[offset] > sure_strength) owner = earlier_owners[offset];
    race.owners[offset] = owner;
    race.times[offset] = owner != 0 ? 0.0f : UNREACHED;
    race.surroundings_times[offset] = seed == cells.surroundings ? 0.0f : UNREACHED;
}

struct Racer {
    float time;
    float value;
    u32 owner;
    uchar2 bins;
};

INLINE float arrival(const Terrain &terrain, const Racer &from, const Racer &to, float length) {
    const float pace = __ldg(&terrain.pace_by_value[to.bins.x]) + __ldg(&terrain.pace_by_roughness[to.bins.y]);
    const float value_step = fabsf(to.value - from.value);
    const float evidence_step = fabsf(__ldg(&terrain.evidence[to.bins.x]) - __ldg(&terrain.evidence[from.bins.x]));
    const float climb = __ldg(&terrain.time_per_value) * value_step + __ldg(&terrain.time_per_evidence) * evidence_step;
    return from.time + (length * pace + climb);
}

// Each step waits for the one before, so cells are loaded in batches, which wait for memory only once.
template <bool OF_STRUCTURES>
INLINE void sweep_line(const Cells &cells, const Terrain *terrains, float *times, u32 *owners, int first, int stride,
                       int count, float length) {
    constexpr int BATCH = 8;
    const auto load = [&](int index) {
        const int offset = first + index * stride;
        return Racer{times[offset], cells.values[offset], owners[offset], cells.bins[offset]};
    };
    Racer from = load(0);
    for (int start = 1; start < count; start += BATCH) {
        Racer batch[BATCH];
        UNROLL for (int i = 0; i < BATCH; ++i) batch[i] = load(min(start + i, count - 1));
        UNROLL for (int i = 0; i < BATCH; ++i) {
            Racer to = batch[i];
            const Terrain &terrain = OF_STRUCTURES ? terrains[2 * from.owner] : terrains[2 * to.owner + 1];
            // A step to or from NaN takes NaN, which is never earlier.
            const float time = arrival(terrain, from, to, length);
            if (start + i < count && time < to.time) {
                const int offset = first + (start + i) * stride;
                to.time = time;
                times[offset] = time;
                if (OF_STRUCTURES) {
                    to.owner = from.owner;
                    owners[offset] = from.owner;
                }
            }
            from = to;
        }
    }
}

template <bool OF_STRUCTURES> INLINE void sweep(const Cells &cells, const Terrain *terrains, int axis, const Race &race) {
    const CellGrid &grid = cells.grid;
    // The line's place along the other two axes.
    const int u = blockIdx.x * blockDim.x + threadIdx.x;
    const int v = blockIdx.y * blockDim.y + threadIdx.y;
    if (u >= (axis == 0 ? grid.size[1] : grid.size[0]) || v >= (axis == 2 ? grid.size[1] : grid.size[2])) return;
    const int count = axis == 0 ? grid.size[0] : axis == 1 ? grid.size[1] : grid.size[2];
    const float length = axis == 0 ? grid.step[0] : axis == 1 ? grid.step[1] : grid.step[2];
    float *times = OF_STRUCTURES ? race.times : race.surroundings_times;
    int first = u * grid.stride(axis == 0 ? 1 : 0) + v * grid.stride(axis == 2 ? 1 : 2);
    int stride = grid.stride(axis);
    _Pragma("unroll 1") for (int way = 0; way < 2; ++way) {
        sweep_line<OF_STRUCTURES>(cells, terrains, times, race.owners, first, stride, count, length);
        first += (count - 1) * stride;
        stride = -stride;
    }
}

KERNEL void sweep_structures(const Cells cells, const Terrain *terrains, const int axis, const Race race) {
    sweep<true>(cells, terrains, axis, race);
}

KERNEL void sweep_surroundings(const Cells cells, const Terrain *terrains, const int axis, const Race race) {
    sweep<false>(cells, terrains, axis, race);
}
