// Which of a row's 16 voxels a selection holds, as bits, and how strongly, as weights.
// The twin of crates/edit/src/cpu/selection.rs.
#pragma once

#include "brick.cuh"

// Stored values from `least` to `greatest`. For 8- and 16-bit texels the range is also given in
// ranks, which count from the type's least value.
struct StoredRange {
    float least, greatest;
    u32 first_rank, rank_span;
};

// Voxels with x_sign * x + per_y * y + per_z * z + constant >= 0, where x_sign is -1, 0 or 1.
struct Plane {
    double x_sign, per_y, per_z, constant;
};

// The points anchor + offset_mm + t * direction, for t from first_mm to last_mm.
struct Segment {
    int anchor[3];
    u32 stroke;
    float offset_mm[3];
    float first_mm;
    float direction[3];
    float last_mm;
    float radius_squared, core_mm, per_fade_mm;
    u32 padding;
};

struct Selection {
    const Plane *planes;
    const u32 *label_set;
    // Without words, it holds every voxel.
    Mask mask;
    const Segment *segments;
    // The segments near job j are those listed from segment_starts[j] to segment_starts[j + 1].
    const u32 *segment_starts;
    const u32 *segment_list;
    StoredRange inside, outside;
    int min[3], end[3];
    float axes_mm[3][3];
    u32 has_inside, has_outside;
    u32 plane_count;

    INLINE bool tests_values() const { return has_inside | has_outside; }

    // The voxels of a row that pass the tests of position: bounds, planes and mask.
    INLINE u32 by_place(RowAt at) const {
        if (at.y < min[1] || at.y >= end[1] || at.z < min[2] || at.z >= end[2]) return 0;
        u32 voxels = 0xffff;
        if (at.x < min[0] || at.x + EDGE > end[0]) voxels &= bit_span(min[0] - at.x, end[0] - at.x);
        _Pragma("unroll 1") for (u32 p = 0; p < plane_count; ++p) {
            const Plane plane = planes[p];
            const double at_first = plane.x_sign * at.x + (plane.per_y * at.y + plane.per_z * at.z + plane.constant);
            const int whole = (int)floor(fmin(fmax(at_first, -32.0), 32.0));
            if (plane.x_sign > 0) voxels &= bit_span(-whole, EDGE);
            else if (plane.x_sign < 0) voxels &= bit_span(0, whole + 1);
            else if (whole < 0) voxels = 0;
        }
        if (mask.words && voxels) voxels &= mask.bits_from(at.x, at.y, at.z);
        return voxels;
    }

    template <int BYTES> static INLINE u32 within(const Row<BYTES> &row, const StoredRange &range, u32 flip) {
        // Flipping the sign bit is adding it, so the flip folds into the subtraction.
        const u32 shift = BYTES == 4 ? 0 : 32 - 8 * BYTES;
        const u32 first = (range.first_rank ^ flip) << shift;
        const u32 span = range.rank_span << shift | ((1u << shift) - 1);
        u32 voxels = 0;
        UNROLL for (int i = 0; i < EDGE; ++i) {
            // The texel sits in the top bits, and the bits below it cannot carry into it.
            const u32 top = row.words[i / row.PER_WORD] << (shift - i % row.PER_WORD * 8 * BYTES);
            const float value = __uint_as_float(top);
            if (BYTES == 4 ? value >= range.least && value <= range.greatest : top - first <= span) voxels |= 1 << i;
        }
        return voxels;
    }

    template <int BYTES> INLINE u32 by_value(const Row<BYTES> &row, u32 flip) const {
        u32 voxels = 0xffff;
        if (has_inside) voxels &= within(row, inside, flip);
        if (has_outside) voxels &= ~within(row, outside, flip);
        return voxels;
    }

    INLINE u32 by_label(const Row<2> &row) const {
        u32 voxels = 0;
        UNROLL for (int i = 0; i < EDGE; ++i) voxels |= (label_set[row.get(i) / 32] >> row.get(i) % 32 & 1) << i;
        return voxels;
    }

    INLINE void raise_weights(const Segment &segment, RowAt at, float (&weights)[EDGE]) const {
        const float x = at.x - segment.anchor[0];
        const float y = at.y - segment.anchor[1];
        const float z = at.z - segment.anchor[2];
        float row_mm[3];
        UNROLL for (int a = 0; a < 3; ++a) row_mm[a] = axes_mm[1][a] * y + axes_mm[2][a] * z - segment.offset_mm[a];
        UNROLL for (int i = 0; i < EDGE; ++i) {
            float mm[3];
            UNROLL for (int a = 0; a < 3; ++a) mm[a] = axes_mm[0][a] * (x + (float)i) + row_mm[a];
            const float *direction = segment.direction;
            const float along = mm[0] * direction[0] + mm[1] * direction[1] + mm[2] * direction[2];
            const float t = fminf(fmaxf(along, segment.first_mm), segment.last_mm);
            UNROLL for (int a = 0; a < 3; ++a) mm[a] -= t * direction[a];
            const float squared = mm[0] * mm[0] + mm[1] * mm[1] + mm[2] * mm[2];
            if (squared <= segment.radius_squared) {
                const float s = fminf(fmaxf((sqrtf(squared) - segment.core_mm) * segment.per_fade_mm, 0.0f), 1.0f);
                weights[i] = fmaxf(weights[i], 1.0f - s * s * (3.0f - 2.0f * s));
            }
        }
    }

    // The weights of a row. A stroke gives the greatest of its segments' weights, and several
    // strokes give the least of theirs.
    INLINE void weigh(RowAt at, float (&weights)[EDGE]) const {
        u32 next = 0;
        u32 stop = 0;
        if (segments) {
            next = segment_starts[blockIdx.x];
            stop = segment_starts[blockIdx.x + 1];
        }
        UNROLL for (int i = 0; i < EDGE; ++i) weights[i] = segments && next == stop ? 0.0f : 1.0f;
        while (next < stop) {
            float of_stroke[EDGE] = {};
            const u32 stroke = segments[segment_list[next]].stroke;
            for (; next < stop && segments[segment_list[next]].stroke == stroke; ++next)
                raise_weights(segments[segment_list[next]], at, of_stroke);
            UNROLL for (int i = 0; i < EDGE; ++i) weights[i] = fminf(weights[i], of_stroke[i]);
        }
    }
};

// What every pass over bricks is given. The jobs' slots belong to one of the two layers.
struct Pass {
    const Job *jobs;
    Layer scan, labels;
    Selection selection;
    u32 slots_hold_labels;
    u32 padding;
};
static_assert(sizeof(Pass) == 296, "must match crates/edit/src/cuda/arguments.rs");
