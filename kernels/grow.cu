// Growth of a mask by a distance. The twins of crates/edit/src/cpu/grow.rs and grow_by_chords.rs.
#include "common.cuh"

// For each voxel, the steps along z to the nearest voxel of the mask, or `far` if that is less.
KERNEL void steps_along_z(const MaskShape shape, const u32 far, const u32 *__restrict__ mask, u16 *__restrict__ steps) {
    const int x = blockIdx.x * WARP + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (y >= shape.ny) return;
    const u64 plane = shape.plane_words();
    mask += shape.row(y, 0) + blockIdx.x;
    steps += shape.row(y, 0) * WARP + x;
    u32 count = far;
    _Pragma("unroll 8") for (int z = 0; z < shape.nz; ++z) {
        count = mask[z * plane] >> threadIdx.x & 1 ? 0 : min(count + 1, far);
        steps[z * plane * WARP] = count;
    }
    // Loading a batch before storing any of it keeps several loads in flight.
    constexpr int BATCH = 8;
    for (int top = shape.nz - 1; top >= 0; top -= BATCH) {
        u32 upward[BATCH];
        UNROLL for (int i = 0; i < BATCH; ++i) upward[i] = top >= i ? steps[(top - i) * plane * WARP] : 0;
        UNROLL for (int i = 0; i < BATCH; ++i) {
            count = min(count + 1, upward[i]);
            if (count < upward[i]) steps[(top - i) * plane * WARP] = count;
        }
    }
}

// `widths[dy * (far + 1) + dz]` is one more than the ball's reach along x at that offset, or 0.
// A warp takes one word. Each lane finds its widest reach, and their spans are ORed into the row.
KERNEL void spread(const MaskShape shape, const u32 far, const int reach_y, const u16 *__restrict__ widths,
                   const u16 *__restrict__ steps, u32 *out) {
    const int x = blockIdx.x * WARP + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z;
    if (y >= shape.ny) return;
    const long long row_stride = shape.row_words * WARP;
    steps += shape.row(y, z) * WARP + x;
    int width = widths[steps[0]];
    for (int dy = 1; dy <= reach_y; ++dy) {
        widths += far + 1;
        if (widths[0] <= width) break;
        const u32 before = y >= dy ? steps[-dy * row_stride] : far;
        const u32 after = y + dy < shape.ny ? steps[dy * row_stride] : far;
        width = max(width, (int)widths[min(before, after)]);
    }
    if (!__any_sync(ALL_LANES, width)) return;
    const int word_x = blockIdx.x * WARP;
    const u32 own = warp_or(width ? bit_span(threadIdx.x - width + 1, threadIdx.x + width) : 0);
    const int first = warp_reduce(width ? x - width + 1 : word_x, [](int a, int b) { return min(a, b); });
    const int end = warp_reduce(width ? x + width : word_x, [](int a, int b) { return max(a, b); });
    const int last_word = min((end - 1) / WARP, shape.row_words - 1);
    for (int word = max(first, 0) / WARP + threadIdx.x; word <= last_word; word += WARP) {
        const u32 bits = word == blockIdx.x ? own : bit_span(first - word * WARP, end - word * WARP);
        if (bits) atomicOr(&out[shape.row(y, z) + word], bits & shape.valid_bits(word));
    }
}

// The offsets of a ball in one row: from `first` to `last` along x.
struct __align__(8) Chord {
    short dy, dz, first, last;
};
static_assert(sizeof(Chord) == 8, "must match crates/edit/src/plan/chords.rs");

// The 32 bits of a row from any x, with zeros beyond its ends.
INLINE u32 bits_from(const u32 *row, int row_words, int x) {
    const auto word = [&](int index) { return index >= 0 && index < row_words ? row[index] : 0u; };
    return (u32)(((u64)word((x >> 5) + 1) << 32 | word(x >> 5)) >> (x & 31));
}

// Bit i says whether the row has any bit from `x + i` to `x + i + length`.
INLINE u32 any_within(const u32 *row, int row_words, int x, int length) {
    const u32 head = bits_from(row, row_words, x);
    if (length < WARP) {
        u64 bits = (u64)bits_from(row, row_words, x + WARP) << 32 | head;
        for (int done = 0; bits && done < length;) {
            const int shift = min(done + 1, length - done);
            bits |= bits >> shift;
            done += shift;
        }
        return (u32)bits;
    }
    // Every bit's window holds all that lies between the head and the tail.
    const int tail_x = x + length;
    for (int at = max(x + WARP, 0); at < min(tail_x, row_words * WARP); at += WARP)
        if (bits_from(row, row_words, at) & bit_span(0, tail_x - at)) return ~0u;
    const u32 tail = bits_from(row, row_words, tail_x);
    const u32 up_to_last_of_head = bit_span(0, WARP - __clz((int)head));
    const u32 from_first_of_tail = tail | (0u - tail);
    return up_to_last_of_head | from_first_of_tail;
}

// Adds to `out` the mask moved by each offset of the chords. A thread takes one word.
KERNEL void spread_chords(const MaskShape shape, const Chord *__restrict__ chords, const u32 count,
                          const u32 *__restrict__ mask, u32 *out) {
    const u32 in_plane = blockIdx.x * blockDim.x + threadIdx.x;
    if (in_plane >= shape.plane_words()) return;
    const int word_x = in_plane % shape.row_words;
    const int y = in_plane / shape.row_words;
    const int z = blockIdx.y;
    const u32 valid = shape.valid_bits(word_x);
    out += shape.row(y, z) + word_x;
    u32 bits = *out;
    for (u32 index = 0; index < count && bits != valid; ++index) {
        const Chord chord = chords[index];
        const int from_y = y - chord.dy;
        const int from_z = z - chord.dz;
        if (from_y < 0 || from_y >= shape.ny || from_z < 0 || from_z >= shape.nz) continue;
        const u32 *row = mask + shape.row(from_y, from_z);
        bits |= any_within(row, shape.row_words, word_x * WARP - chord.last, chord.last - chord.first) & valid;
    }
    *out = bits;
}

// As `spread_chords`, for chords that reach less than a word, equally far each way, and come longest first.
// Rows are added to one sum of three words, which is spread by the difference to the next chord's reach.
KERNEL void spread_short_chords(const MaskShape shape, const Chord *__restrict__ chords, const u32 count,
                                const u32 *__restrict__ mask, u32 *out) {
    const u32 in_plane = blockIdx.x * blockDim.x + threadIdx.x;
    if (in_plane >= shape.plane_words()) return;
    const int word_x = in_plane % shape.row_words;
    const int y = in_plane / shape.row_words;
    const int z = blockIdx.y;
    const u64 own = shape.row(y, z) + word_x;
    u32 before = 0, middle = 0, after = 0;
    int reach = chords[0].last;
    const auto spread_until = [&](int remaining) {
        for (; reach > remaining; --reach) {
            middle |= middle << 1 | middle >> 1 | before >> 31 | after << 31;
            before |= before << 1;
            after |= after >> 1;
        }
    };
    _Pragma("unroll 4") for (u32 index = 0; index < count; ++index) {
        const Chord chord = chords[index];
        spread_until(chord.last);
        if ((u32)(y - chord.dy) >= shape.ny || (u32)(z - chord.dz) >= shape.nz) continue;
        const u32 *word = mask + own - ((long long)chord.dz * shape.ny + chord.dy) * shape.row_words;
        middle |= word[0];
        if (word_x > 0) before |= word[-1];
        if (word_x + 1 < shape.row_words) after |= word[1];
    }
    spread_until(0);
    out[own] |= middle & shape.valid_bits(word_x);
}
