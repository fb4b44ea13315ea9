// The median of each voxel's 27 neighbours, with the field's edge repeated.
// The twin of crates/edit/src/cpu/median.rs.
//
// A thread walks along z and shares its sorting between voxels, after Adams, "Fast median filters
// using separable sorting networks", 2021. It makes two voxels side by side, which
// have six neighbours of each plane in common, and two such pairs in turn have two planes in common.
#include "common.cuh"

// The planes that a thread makes. It must be even.
constexpr int WALK = 32;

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

// The squares of two voxels side by side, from the three rows of four values around them.
template <bool MAY_MISS> INLINE void sort_squares(float (&columns)[4][3], Square (&squares)[2]) {
    int missing[4] = {};
    float sorted[4][3];
    UNROLL for (int column = 0; column < 4; ++column) {
        UNROLL for (int row = 0; row < 3; ++row) {
            if (!MAY_MISS || is_finite(columns[column][row])) continue;
            columns[column][row] = infinity();
            ++missing[column];
        }
        sort<3>(columns[column], sorted[column]);
    }
    float shared[6];
    merge<3, 3>(sorted[1], sorted[2], shared);
    UNROLL for (int i = 0; i < 2; ++i) {
        merge<6, 3>(shared, sorted[3 * i], squares[i].values);
        squares[i].missing = missing[1] + missing[2] + missing[3 * i];
    }
}

// Makes `planes` planes of `out` from those of `in`, where the first lies at `first_plane`.
template <bool MAY_MISS>
INLINE void median_walk(const FieldShape &shape, const float *__restrict__ in, int in_planes, int first_plane, int planes,
                        float *__restrict__ out) {
    const int x = (blockIdx.x * blockDim.x + threadIdx.x) * 2;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= shape.size[0] || y >= shape.size[1]) return;
    const auto near = [&](int at, int step, int axis) { return min(max(at + step - 1, 0), shape.size[axis] - 1); };
    const auto read_squares = [&](int z, Square (&squares)[2]) {
        const float *plane = in + shape.offset(0, 0, min(max(first_plane + z, 0), in_planes - 1));
        float columns[4][3];
        UNROLL for (int i = 0; i < 12; ++i) columns[i % 4][i / 4] = plane[near(y, i / 4, 1) * shape.pitch + near(x, i % 4, 0)];
        sort_squares<MAY_MISS>(columns, squares);
    };

    const int first = blockIdx.z * WALK;
    Square below[2], own[2];
    read_squares(first - 1, below);
    read_squares(first, own);
    for (int z = first; z < min(first + WALK, planes); z += 2) {
        Square next[2], above[2];
        read_squares(z + 1, next);
        read_squares(z + 2, above);
        float lower[2], upper[2];
        UNROLL for (int i = 0; i < 2; ++i) {
            float shared[18];
            merge<9, 9>(own[i].values, next[i].values, shared);
            const int missing = own[i].missing + next[i].missing;
            lower[i] = median_of<MAY_MISS>(shared, below[i], missing);
            upper[i] = median_of<MAY_MISS>(shared, above[i], missing);
            below[i] = next[i];
            own[i] = above[i];
        }
        // The pitch is even, so there is room for the second voxel even past the row's end.
        *(float2 *)(out + shape.offset(x, y, z)) = make_float2(lower[0], lower[1]);
        if (z + 1 < planes) *(float2 *)(out + shape.offset(x, y, z + 1)) = make_float2(upper[0], upper[1]);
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
