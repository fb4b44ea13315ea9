// The median of each voxel's 27 neighbours, with the field's edge repeated.
// The twin of crates/edit/src/cpu/median.rs.
//
// A thread walks along z and shares its sorting between voxels, after Adams, "Fast median filters
// using separable sorting networks", 2021. Each plane's nine values are sorted once, and two
// neighbouring voxels use one merge of the two planes that they have in common.
#include "common.cuh"

// The planes that a thread makes. It must be even.
constexpr int WALK = 16;

// Batcher's odd-even merge of sorted lists, whose values lie STRIDE apart. The compiler drops the
// comparisons whose results are not used.
template <int M, int N, int STRIDE = 1> INLINE void merge(const float *a, const float *b, float *merged) {
    if constexpr (M == 0 || N == 0) {
        UNROLL for (int i = 0; i < M + N; ++i) merged[i] = M == 0 ? b[i * STRIDE] : a[i * STRIDE];
    } else if constexpr (M == 1 && N == 1) {
        merged[0] = fminf(a[0], b[0]);
        merged[1] = fmaxf(a[0], b[0]);
    } else {
        constexpr int EVENS = (M + 1) / 2 + (N + 1) / 2;
        constexpr int ODDS = M / 2 + N / 2;
        float evens[EVENS], odds[ODDS];
        merge<(M + 1) / 2, (N + 1) / 2, 2 * STRIDE>(a, b, evens);
        merge<M / 2, N / 2, 2 * STRIDE>(a + STRIDE, b + STRIDE, odds);
        merged[0] = evens[0];
        constexpr int PAIRS = EVENS - 1 < ODDS ? EVENS - 1 : ODDS;
        UNROLL for (int i = 0; i < PAIRS; ++i) {
            merged[2 * i + 1] = fminf(odds[i], evens[i + 1]);
            merged[2 * i + 2] = fmaxf(odds[i], evens[i + 1]);
        }
        if constexpr (EVENS == ODDS) merged[M + N - 1] = odds[ODDS - 1];
        if constexpr (EVENS == ODDS + 2) merged[M + N - 1] = evens[EVENS - 1];
    }
}

template <int N> INLINE void sort(const float *values, float *sorted) {
    if constexpr (N == 1) {
        sorted[0] = values[0];
    } else {
        float first[N / 2], second[N - N / 2];
        sort<N / 2>(values, first);
        sort<N - N / 2>(values + N / 2, second);
        merge<N / 2, N - N / 2>(first, second, sorted);
    }
}

// A voxel's nine neighbours in one plane, sorted.
struct Square {
    float values[9];
    // Those that are not finite, which all count as +infinity and so come last.
    int missing;
};

// The value of a rank, counted from 0, among those of two sorted lists.
template <int RANK> INLINE float value_of_rank(const float (&of_two)[18], const Square &third) {
    float value = of_two[RANK];
    UNROLL for (int i = 0; i < 9; ++i) {
        if (i < RANK) value = fminf(value, fmaxf(third.values[i], of_two[RANK - 1 - i]));
        if (i == RANK) value = fminf(value, third.values[i]);
    }
    return value;
}

template <int RANK = 13> INLINE float value_of_lower_rank(const float (&of_two)[18], const Square &third, int rank) {
    if constexpr (RANK > 0) {
        if (rank < RANK) return value_of_lower_rank<RANK - 1>(of_two, third, rank);
    }
    return value_of_rank<RANK>(of_two, third);
}

// The median of the finite values, or the lower of their middle two.
template <bool MAY_MISS> INLINE float median_of(const float (&of_two)[18], const Square &third, int missing_of_two) {
    if (!MAY_MISS) return value_of_rank<13>(of_two, third);
    return value_of_lower_rank(of_two, third, 13 - (missing_of_two + third.missing + 1) / 2);
}

// Makes `planes` planes of `out` from those of `in`, where the first lies at `first_plane`.
template <bool MAY_MISS>
INLINE void median_walk(const FieldShape &shape, const float *__restrict__ in, int in_planes, int first_plane, int planes,
                        float *__restrict__ out) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= shape.size[0] || y >= shape.size[1]) return;
    const auto near = [&](int at, int step, int axis) { return min(max(at + step - 1, 0), shape.size[axis] - 1); };
    u32 offsets[9];
    UNROLL for (int i = 0; i < 9; ++i) offsets[i] = near(y, i / 3, 1) * shape.pitch + near(x, i % 3, 0);
    const auto square_at = [&](int z) {
        const float *plane = in + shape.offset(0, 0, min(max(first_plane + z, 0), in_planes - 1));
        float values[9];
        Square square = {};
        UNROLL for (int i = 0; i < 9; ++i) {
            values[i] = plane[offsets[i]];
            if (!MAY_MISS || is_finite(values[i])) continue;
            values[i] = infinity();
            ++square.missing;
        }
        sort<9>(values, square.values);
        return square;
    };

    const int first = blockIdx.z * WALK;
    Square below = square_at(first - 1);
    Square own = square_at(first);
    for (int z = first; z < min(first + WALK, planes); z += 2) {
        const Square next = square_at(z + 1);
        const Square above = square_at(z + 2);
        float shared[18];
        merge<9, 9>(own.values, next.values, shared);
        const int missing = own.missing + next.missing;
        out[shape.offset(x, y, z)] = median_of<MAY_MISS>(shared, below, missing);
        if (z + 1 < planes) out[shape.offset(x, y, z + 1)] = median_of<MAY_MISS>(shared, above, missing);
        below = next;
        own = above;
    }
}

KERNEL void median_of_integers(const FieldShape shape, const float *in, const int in_planes, const int first_plane,
                               const int planes, float *out) {
    median_walk<false>(shape, in, in_planes, first_plane, planes, out);
}

KERNEL void median_of_floats(const FieldShape shape, const float *in, const int in_planes, const int first_plane,
                             const int planes, float *out) {
    median_walk<true>(shape, in, in_planes, first_plane, planes, out);
}
