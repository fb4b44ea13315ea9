// Connected components of a mask, by union-find over its runs along x.
// The twin of crates/edit/src/cpu/islands.rs.
//
// A label per voxel would need 32 times the mask's memory and stop at 2^32 voxels. Runs are numbered
// in file order by counting their first bits, and a set's root is its lowest number, so the result
// does not depend on the order of the threads. The union is that of ECL-CC (Jaiganesh and Burtscher,
// 2018).
#include "common.cuh"

struct Runs {
    const u32 *mask;
    // The runs that start before each word in its plane, and before each plane.
    u32 *before_word;
    const u32 *before_plane;
    u32 *parents;
    u64 *sizes;
    MaskShape shape;
    // Whether neighbours along x, y and z belong together, and diagonal ones too.
    u32 joins[3];
    u32 joins_diagonals;
};
static_assert(sizeof(Runs) == 72, "must match crates/edit/src/cuda/islands.rs");

struct Word {
    u32 bits;
    // The bits at which a run starts.
    u32 starts;
    u32 runs_before;

    INLINE Word(const Runs &runs, int word_x, int y, int z, bool is_numbered = true) {
        const u64 index = runs.shape.row(y, z) + word_x;
        bits = runs.mask[index];
        const u32 carry = word_x > 0 && bits & 1 ? runs.mask[index - 1] >> 31 : 0;
        starts = runs.joins[0] ? bits & ~(bits << 1 | carry) : bits;
        runs_before = is_numbered && bits ? runs.before_plane[z] + runs.before_word[index] : 0;
    }

    INLINE u32 run_at(int bit) const { return runs_before + __popc(starts & ((2u << bit) - 1)) - 1; }

    // Calls `visit` with each run and its bits in this word.
    template <typename Visit> INLINE void for_each_run(Visit visit) const {
        for (u32 rest = bits; rest;) {
            const int bit = __ffs(rest) - 1;
            const u32 later_starts = starts & ~((2u << bit) - 1);
            const u32 run_bits = rest & ((later_starts & -later_starts) - 1);
            visit(run_at(bit), run_bits);
            rest &= ~run_bits;
        }
    }
};

INLINE u32 find_root(volatile u32 *parents, u32 run) {
    for (u32 parent = parents[run]; parent != run; parent = parents[run]) {
        const u32 grandparent = parents[parent];
        if (grandparent != parent) parents[run] = grandparent;
        run = grandparent;
    }
    return run;
}

INLINE void unite(u32 *parents, u32 a, u32 b) {
    while (true) {
        a = find_root(parents, a);
        b = find_root(parents, b);
        if (a == b || atomicCAS(&parents[max(a, b)], max(a, b), min(a, b)) == max(a, b)) return;
    }
}

constexpr int COUNT_THREADS = 256;

// A block takes one plane.
KERNEL void count_runs(const Runs runs, u32 *of_plane) {
    __shared__ u32 of_thread[COUNT_THREADS];
    const int z = blockIdx.x;
    const int row_words = runs.shape.row_words;
    const int words = runs.shape.plane_words();
    const int share = (words + COUNT_THREADS - 1) / COUNT_THREADS;
    const int first = threadIdx.x * share;
    const int end = min(first + share, words);
    const auto starts_in = [&](int word) { return __popc(Word(runs, word % row_words, word / row_words, z, false).starts); };
    u32 count = 0;
    for (int word = first; word < end; ++word) count += starts_in(word);
    of_thread[threadIdx.x] = count;
    __syncthreads();
    count = 0;
    for (int earlier = 0; earlier < threadIdx.x; ++earlier) count += of_thread[earlier];
    for (int word = first; word < end; ++word) {
        runs.before_word[runs.shape.row(0, z) + word] = count;
        count += starts_in(word);
    }
    if (threadIdx.x == COUNT_THREADS - 1) of_plane[z] = count;
}

KERNEL void separate_runs(const Runs runs, const u32 count) {
    if (thread_index() < count) runs.parents[thread_index()] = thread_index();
}

// Gives a thread one word of plane blockIdx.y.
#define TAKE_WORD(runs)                                                                             \
    const u32 in_plane = blockIdx.x * blockDim.x + threadIdx.x;                                     \
    if (in_plane >= runs.shape.plane_words()) return;                                               \
    const int word_x = in_plane % runs.shape.row_words;                                             \
    const int y = in_plane / runs.shape.row_words;                                                  \
    const int z = blockIdx.y;                                                                       \
    const Word word(runs, word_x, y, z)

INLINE void join_row(const Runs &runs, const Word &word, int word_x, int y, int z) {
    if (y < 0 || y >= runs.shape.ny || z < 0) return;
    const Word other(runs, word_x, y, z);
    // Two runs first touch where the later of them starts.
    for (u32 touching = word.bits & other.bits & (word.starts | other.starts); touching; touching &= touching - 1)
        unite(runs.parents, word.run_at(__ffs(touching) - 1), other.run_at(__ffs(touching) - 1));
    if (!runs.joins_diagonals) return;
    for (int step = -1; step <= 1; step += 2) {
        const bool has_beside = word_x + step >= 0 && word_x + step < runs.shape.row_words;
        const Word beside = has_beside ? Word(runs, word_x + step, y, z) : other;
        const u32 beyond = has_beside ? beside.bits : 0;
        const u32 diagonal = step < 0 ? other.bits << 1 | beyond >> 31 : other.bits >> 1 | beyond << 31;
        for (u32 touching = word.bits & diagonal & ~other.bits; touching; touching &= touching - 1) {
            const int bit = __ffs(touching) - 1;
            const int there = bit + step;
            unite(runs.parents, word.run_at(bit), there & 32 ? beside.run_at(there & 31) : other.run_at(there));
        }
    }
}

KERNEL void join_runs(const Runs runs) {
    TAKE_WORD(runs);
    if (!word.bits) return;
    if (runs.joins[1]) join_row(runs, word, word_x, y - 1, z);
    if (!runs.joins[2]) return;
    const int reach = runs.joins_diagonals;
    for (int dy = -reach; dy <= reach; ++dy) join_row(runs, word, word_x, y + dy, z - 1);
}

// A thread takes one row, and adds to an island's size only when the island changes.
KERNEL void measure_islands(const Runs runs) {
    const int y = blockIdx.x * blockDim.x + threadIdx.x;
    if (y >= runs.shape.ny) return;
    u32 last_run = NONE;
    u32 last_root = 0;
    u32 voxels = 0;
    for (int word_x = 0; word_x < runs.shape.row_words; ++word_x) {
        Word(runs, word_x, y, blockIdx.y).for_each_run([&](u32 run, u32 run_bits) {
            const u32 root = run == last_run ? last_root : find_root(runs.parents, run);
            if (root != last_root && voxels) {
                atomicAdd(&runs.sizes[last_root], (u64)voxels);
                voxels = 0;
            }
            last_run = run;
            last_root = root;
            voxels += __popc(run_bits);
        });
    }
    if (voxels) atomicAdd(&runs.sizes[last_root], (u64)voxels);
}

// Gives size 0 to each island at either end of an axis that joins.
KERNEL void forget_open_islands(const Runs runs) {
    TAKE_WORD(runs);
    const MaskShape &shape = runs.shape;
    const int last_x = shape.nx - 1 - word_x * 32;
    u32 border = runs.joins[0] ? (word_x == 0) | bit_span(last_x, last_x + 1) : 0;
    if (runs.joins[1] && (y == 0 || y == shape.ny - 1) || runs.joins[2] && (z == 0 || z == shape.nz - 1)) border = ~0u;
    word.for_each_run([&](u32 run, u32 run_bits) {
        if (run_bits & border) runs.sizes[find_root(runs.parents, run)] = 0;
    });
}

struct Choice {
    u64 size;
    u32 root;
};

KERNEL void find_greatest_size(const Runs runs, const u32 count, Choice *choice) {
    if (thread_index() < count && runs.sizes[thread_index()] > choice->size)
        atomicMax(&choice->size, runs.sizes[thread_index()]);
}

KERNEL void choose_largest(const Runs runs, const u32 count, Choice *choice) {
    if (thread_index() < count && runs.sizes[thread_index()] == choice->size) atomicMin(&choice->root, (u32)thread_index());
}

KERNEL void choose_at(const Runs runs, const int x, const int y, const int z, Choice *choice) {
    const Word word(runs, x / 32, y, z);
    if (word.bits >> x % 32 & 1) choice->root = find_root(runs.parents, word.run_at(x % 32));
}

// Keeps the chosen island or, with no choice, those of at least `min_size`.
KERNEL void keep_islands(const Runs runs, const Choice *choice, const u64 min_size, u32 *out) {
    TAKE_WORD(runs);
    u32 kept = 0;
    word.for_each_run([&](u32 run, u32 run_bits) {
        const u32 root = find_root(runs.parents, run);
        if (choice ? root == choice->root : runs.sizes[root] >= min_size) kept |= run_bits;
    });
    out[runs.shape.row(y, z) + word_x] = kept;
}
