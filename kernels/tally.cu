// The size and the box of each label, and the sums of the scan's values under it.
// The twin of crates/edit/src/tally/array.rs.
//
// A warp works on one label at a time, and each lane keeps its own sums while that label lasts, from
// brick to brick. Only when the label changes are they added up and sent to the label's tally.
//
// All sums are integers, so the order of the warps does not matter. An 8- or 16-bit texel is added
// as its rank, which is exact. Floats take two launches: the first finds each label's range, and the
// second adds where each value lies within it, from 0 to 1, in fixed point.
#include "brick.cuh"
#include "limits.cuh"

constexpr u32 BRICKS_PER_BLOCK = 8;

// A warp adds at most 2^12 values before it sends them, which then fit in 64 bits.
constexpr double FIXED_POINT_ONE = 1ull << 50;
static_assert(BRICKS_PER_BLOCK * WARP * EDGE == 1 << 12, "the sums of a warp could overflow");

// After the box come the limits of the values' keys, which are in the same order as the values.
constexpr int INVERTED_LEAST = BOX_LIMITS;
constexpr int GREATEST = BOX_LIMITS + 1;
constexpr int SUMS = 6;

struct Tally {
    Limits<BOX_LIMITS + 2> limits;
    // The voxels, the finite values, and the low and the high part of their sum and of their squares.
    u64 sums[SUMS];
    u32 label;
    u32 padding[3];
};
static_assert(sizeof(Tally) == 96, "must match crates/edit/src/cuda/tally.rs");

INLINE u32 key_of_float(u32 bits) { return bits >> 31 ? ~bits : bits ^ 1u << 31; }
INLINE float float_of_key(u32 key) { return __uint_as_float(key >> 31 ? key ^ 1u << 31 : ~key); }

// What one lane has seen of one label.
struct Part {
    Limits<BOX_LIMITS + 2> limits;
    u32 voxels, finite;
    u64 sum, squares;
    // A float's place in the label's range is (value - least) * per_span.
    double least, per_span;

    INLINE void take_range(const Tally &tally) {
        least = float_of_key(~tally.limits.values[INVERTED_LEAST]);
        const double span = (double)float_of_key(tally.limits.values[GREATEST]) - least;
        per_span = span > 0.0 ? 1.0 / span : 0.0;
    }

    template <int BYTES> INLINE void add_value(u32 bits, u32 order_flip) {
        const u32 key = BYTES == 4 ? key_of_float(bits) : bits ^ order_flip;
        if (BYTES == 4) {
            const float value = __uint_as_float(bits);
            if (!is_finite(value)) return;
            const double place = (value - least) * per_span;
            sum += __double2ull_rn(place * FIXED_POINT_ONE);
            squares += __double2ull_rn(place * place * FIXED_POINT_ONE);
        } else {
            sum += key;
            squares += key * key;
        }
        limits.raise(INVERTED_LEAST, ~key);
        limits.raise(GREATEST, key);
        ++finite;
    }

    // The whole warp calls this. Each lane adds one sum, as in `merge_warp_into`.
    INLINE void send(Tally *tally) const {
        limits.merge_warp_into(&tally->limits);
        const auto total = [](u64 own) { return warp_reduce(own, [](u64 a, u64 b) { return a + b; }); };
        const u64 counts = total((u64)finite << 32 | voxels);
        const u64 all_sum = total(sum);
        const u64 all_squares = total(squares);
        const int lane = threadIdx.x % WARP;
        const u64 pair = lane < 2 ? counts : lane < 4 ? all_sum : all_squares;
        if (lane < SUMS) atomicAdd(&tally->sums[lane], lane % 2 ? pair >> 32 : pair & 0xffffffff);
    }
};

// A bit for each voxel of a row that has some other label.
INLINE u32 other_than(const Row<2> &row, u32 label) {
    Row<2> uniform;
    UNROLL for (int w = 0; w < 8; ++w) uniform.words[w] = label * 0x10001;
    return row.differing(uniform);
}

// The label of one of the warp's waiting voxels, of which there are some.
INLINE u32 any_label(const Row<2> &row, u32 waiting) {
    u32 label = 0;
    UNROLL for (int i = 0; i < EDGE; ++i) if (waiting >> i & 1) label = row.get(i);
    return __shfl_sync(ALL_LANES, label, __ffs(__ballot_sync(ALL_LANES, waiting)) - 1);
}

template <int BYTES, bool VALUES>
INLINE void tally_bricks(const Layer &labels, const Layer &scan, u32 first, u32 end, const Tally *ranges, Tally *tallies) {
    const u32 across = (labels.nx + EDGE - 1) / EDGE;
    const u32 down = (labels.ny + EDGE - 1) / EDGE;
    first += blockIdx.x * BRICKS_PER_BLOCK;
    end = min(end, first + BRICKS_PER_BLOCK);
    u32 label = 0;
    Part part = {};
    _Pragma("unroll 1") for (u32 brick = first; brick < end; ++brick) {
        const RowAt at(brick % across, brick / across % down, brick / across / down);
        // Voxels outside the volume read as label 0, so they are never counted.
        const Row<2> row = labels.read<2>(at);
        u32 waiting = other_than(row, 0);
        Row<BYTES> values = {};
        if (VALUES && waiting) values = scan.read<BYTES>(at);
        while (__any_sync(ALL_LANES, waiting)) {
            u32 voxels = waiting & ~other_than(row, label);
            if (!__any_sync(ALL_LANES, voxels)) {
                if (label) part.send(&tallies[label]);
                label = any_label(row, waiting);
                part = {};
                if (BYTES == 4 && ranges) part.take_range(ranges[label]);
                voxels = waiting & ~other_than(row, label);
            }
            waiting &= ~voxels;
            if (voxels) {
                part.voxels += __popc(voxels);
                part.limits.widen(voxels, at.x, at.y, at.z);
                UNROLL for (int i = 0; i < EDGE; ++i)
                    if (VALUES && voxels >> i & 1) part.add_value<BYTES>(values.get(i), scan.order_flip);
            }
        }
    }
    if (label) part.send(&tallies[label]);
}

BRICK_KERNEL tally_extents(const Layer labels, const u32 first_brick, const u32 end_brick, Tally *tallies) {
    tally_bricks<1, false>(labels, labels, first_brick, end_brick, nullptr, tallies);
}

// A kernel for each size of texel, since floats need twice the registers.
#define TALLY_KERNEL(NAME, BYTES)                                                                   \
    BRICK_KERNEL NAME(const Layer labels, const Layer scan, const u32 bricks, const Tally *ranges, Tally *tallies) { \
        tally_bricks<BYTES, true>(labels, scan, 0, bricks, ranges, tallies);                        \
    }

TALLY_KERNEL(tally_8, 1)
TALLY_KERNEL(tally_16, 2)
TALLY_KERNEL(tally_32, 4)

// Counts the tallies that have voxels and, given room for them, lists them in any order.
KERNEL void pack_tallies(const Tally *tallies, u32 *count, Tally *packed) {
    const u32 label = thread_index();
    if (!tallies[label].sums[0]) return;
    const u32 index = atomicAdd(count, 1);
    if (!packed) return;
    packed[index] = tallies[label];
    packed[index].label = label;
}
