// From a race to each cell's strength and winner. The twin of crates/edit/src/cpu/seeds/weigh.rs.
#pragma once

#include "cells.cuh"

struct Odds {
    float by_value[VALUE_BINS];
    float by_roughness[ROUGHNESS_BINS];
    float per_time;
    float per_surroundings_time;
    float bias;
    float beyond_penalty;
};

struct Scoring {
    float time_weights[2];
    float time_floors[2];
    float earlier_weight;
    float first_seed[3];
    float last_seed[3];
    float beyond_weights[3];
    float strength_per_score;
    float greatest_score;
};
static_assert(sizeof(Scoring) == 64, "must match crates/edit/src/backend/seeds/tables.rs");

struct Diffusion {
    float per_edge;
    float least_tie;
    float score_tie;
    float momentum;
};

INLINE float share_beyond_seeds(const Scoring &scoring, const CellAt &cell) {
    constexpr float FADE_CELLS = 3.0f;
    float greatest = 0.0f;
    UNROLL for (int axis = 0; axis < 3; ++axis) {
        const float at = cell.at[axis];
        const float cells = fmaxf(scoring.first_seed[axis] - at, at - scoring.last_seed[axis]);
        const float share = fminf((cells + FADE_CELLS) * (0.5f / FADE_CELLS), 1.0f);
        greatest = fmaxf(greatest, scoring.beyond_weights[axis] * share);
    }
    return greatest;
}

KERNEL void score(const Cells cells, const Race race, const Odds *all_odds, const Scoring scoring, const float *earlier,
                  float *scores, float *strengths, float *previous) {
    constexpr float SEED_SCORE = 1e9f;
    const CellAt cell(cells.grid);
    const int offset = cell.offset;
    if (offset >= cells.grid.count()) return;
    const u32 seed = cells.seeds[offset];
    float total = seed == cells.surroundings ? -SEED_SCORE : SEED_SCORE;
    if (seed == 0) {
        const Odds &odds = all_odds[race.owners[offset]];
        const float late = rough_log(race.times[offset] * odds.per_time + scoring.time_floors[0]);
        const float surroundings_time = race.surroundings_times[offset] * odds.per_surroundings_time;
        const float rival_late = rough_log(surroundings_time + scoring.time_floors[1]);
        const float by_race = scoring.time_weights[1] * rival_late - scoring.time_weights[0] * late;
        const uchar2 bins = cells.bins[offset];
        const float by_look = odds.by_value[bins.x] + odds.by_roughness[bins.y];
        const float by_place = odds.bias - odds.beyond_penalty * share_beyond_seeds(scoring, cell);
        const float by_earlier = earlier ? scoring.earlier_weight * earlier[offset] : 0.0f;
        total = by_race + by_look + by_place + by_earlier;
    }
    const float strength = within(total * scoring.strength_per_score, 1.0f);
    strengths[offset] = strength;
    previous[offset] = strength;
    scores[offset] = seed == 0 ? within(total, scoring.greatest_score) : total;
}

// Overwrites the previous strengths with the next.
KERNEL void diffuse(const Cells cells, const Diffusion diffusion, const float *scores, const float *strengths,
                    float *previous) {
    constexpr float DAMPING = 0.1f;
    const CellGrid &grid = cells.grid;
    const CellAt cell(grid);
    if (cell.offset >= grid.count()) return;
    const float value = cells.values[cell.offset];
    float pulls = 0.0f;
    float ties = 0.0f;
    UNROLL for (int axis = 0; axis < 3; ++axis) {
        UNROLL for (int side = 0; side < 2; ++side) {
            const float step = cell.neighbour(grid, cells.values, axis, side, not_a_number()) - value;
            const float like = likeness(step * diffusion.per_edge);
            const float tie = is_nan(step) ? 0.0f : grid.closeness[axis] * (like * like + diffusion.least_tie);
            pulls += tie * cell.neighbour(grid, strengths, axis, side, 0.0f);
            ties += tie;
        }
    }
    const float here = strengths[cell.offset];
    const float own_tie = DAMPING * ties;
    const float pull = pulls + own_tie * here + diffusion.score_tie * scores[cell.offset];
    const float mean = pull / (ties + own_tie + diffusion.score_tie);
    previous[cell.offset] = within(mean + diffusion.momentum * (here - previous[cell.offset]), 1.0f);
}

KERNEL void choose_winners(const Cells cells, const Race race, const float *strengths, u16 *winners) {
    const u64 offset = thread_index();
    if (offset >= cells.grid.count()) return;
    const u32 owner = race.owners[offset];
    const bool is_contested = race.surroundings_times[offset] < UNREACHED;
    const bool is_lost = is_contested && (owner == 0 || strengths[offset] <= 0.0f);
    winners[offset] = is_lost ? cells.surroundings : owner;
}
