// A file's voxels on another grid. The twin of crates/edit/src/cpu/resample.rs.
//
// A launch moves one channel. A thread marches through several planes, so that it finds its position
// by addition, and half of its neighbours are still in the cache from the plane before.
#include "grid_map.cuh"

// As in crates/edit/src/cuda/resample.rs.
constexpr int PLANES_PER_THREAD = 8;

// From a voxel's corner to its centre, as in crates/volume/src/grid_map.rs.
constexpr i64 TO_CENTRE = (1ll << 31) + (1ll << 12);

struct Arrays {
    // Both start at the channel's first number.
    const void *source;
    void *target;
    // One number's bits, in the low bytes.
    u64 background;
    u32 channels;
    u32 padding;
};
static_assert(sizeof(Arrays) == 32, "must match crates/edit/src/cuda/resample.rs");

template <typename T> INLINE T from_bits(u64 bits) { return (T)bits; }
template <> INLINE float from_bits(u64 bits) { return __uint_as_float((u32)bits); }
template <> INLINE double from_bits(u64 bits) { return __longlong_as_double(bits); }

// Writes `sample(position)` where the source reaches, and the background elsewhere.
template <typename T, typename Sample> INLINE void fill(const GridMap &map, const Arrays &arrays, Sample sample) {
    const u32 x = blockIdx.x * blockDim.x + threadIdx.x;
    const u32 y = blockIdx.y * blockDim.y + threadIdx.y;
    const u32 first_z = blockIdx.z * PLANES_PER_THREAD;
    const u32 nx = map.target_dims[0];
    const u32 ny = map.target_dims[1];
    if (x >= nx || y >= ny) return;
    const int planes = min(PLANES_PER_THREAD, (int)(map.target_dims[2] - first_z));
    const u64 plane_stride = (u64)nx * ny * arrays.channels;
    const T background = from_bits<T>(arrays.background);
    T *target = (T *)arrays.target + ((u64)(first_z * ny + y) * nx + x) * arrays.channels;
    Position at = map.position(x, y, first_z);
    _Pragma("unroll 1") for (int plane = 0; plane < planes; ++plane) {
        *target = map.reaches(at) ? sample(at) : background;
        target += plane_stride;
        at.advance(map.steps[2], 1);
    }
}

template <typename T> INLINE void nearest(const GridMap &map, const Arrays &arrays) {
    const T *source = (const T *)arrays.source;
    fill<T>(map, arrays, [&](const Position &at) { return __ldg(source + map.nearest(at) * arrays.channels); });
}

INLINE void to_share(u32 fraction, float &share) { share = (float)(fraction >> 8) * 0x1p-24f; }
INLINE void to_share(u32 fraction, double &share) { share = (double)fraction * 0x1p-32; }

INLINE bool is_finite(double value) { return fabs(value) < (double)infinity(); }

// Next to NaN or infinity it takes the nearer number, so that neither spreads.
template <bool IS_FLOAT, typename Real> INLINE Real mix(Real below, Real above, Real share) {
    const Real difference = above - below;
    if (IS_FLOAT && !is_finite(difference)) return share < (Real)0.5 ? below : above;
    return below + share * difference;
}

// Halves round to even. A mean lies within its type's range, but for the rounding of a 64-bit integer
// to a double, and those conversions saturate.
template <typename T, typename Real> INLINE T narrowed(Real value) { return (T)__float2int_rn(value); }
template <> INLINE u32 narrowed(double value) { return __double2uint_rn(value); }
template <> INLINE int narrowed(double value) { return __double2int_rn(value); }
template <> INLINE u64 narrowed(double value) { return __double2ull_rn(value); }
template <> INLINE i64 narrowed(double value) { return __double2ll_rn(value); }
template <> INLINE float narrowed(float value) { return value; }
template <> INLINE double narrowed(double value) { return value; }

template <typename T, typename Real, bool IS_FLOAT> INLINE void linear(const GridMap &map, const Arrays &arrays) {
    const u32 row_stride = map.source_dims[0] * arrays.channels;
    const u32 strides[3] = {arrays.channels, row_stride, map.source_dims[1] * row_stride};
    fill<T>(map, arrays, [&](const Position &at) {
        u32 first[3], onward[3];
        Real shares[3];
        UNROLL for (int axis = 0; axis < 3; ++axis) {
            const i64 from_centre = at.along[axis] - TO_CENTRE;
            const int below = (int)(from_centre >> 32);
            first[axis] = max(below, 0);
            // Beyond the outermost centres, both neighbours are the same voxel.
            onward[axis] = (u32)below < map.source_dims[axis] - 1 ? strides[axis] : 0;
            to_share((u32)from_centre, shares[axis]);
        }
        const auto along_x = [&](const T *row) {
            return mix<IS_FLOAT>((Real)__ldg(row), (Real)__ldg(row + onward[0]), shares[0]);
        };
        const auto along_y = [&](const T *plane) {
            return mix<IS_FLOAT>(along_x(plane), along_x(plane + onward[1]), shares[1]);
        };
        const u32 in_plane = first[1] * strides[1] + first[0] * strides[0];
        const T *corner = (const T *)arrays.source + ((u64)first[2] * strides[2] + in_plane);
        return narrowed<T, Real>(mix<IS_FLOAT>(along_y(corner), along_y(corner + onward[2]), shares[2]));
    });
}

#define NEAREST(BYTES, T) \
    KERNEL void nearest_##BYTES(const GridMap map, const Arrays arrays) { nearest<T>(map, arrays); }
NEAREST(1, u8)
NEAREST(2, u16)
NEAREST(4, u32)
NEAREST(8, u64)

#define LINEAR(NAME, T, Real, IS_FLOAT) \
    KERNEL void linear_##NAME(const GridMap map, const Arrays arrays) { linear<T, Real, IS_FLOAT>(map, arrays); }
LINEAR(uint8, u8, float, false)
LINEAR(int8, signed char, float, false)
LINEAR(uint16, u16, float, false)
LINEAR(int16, short, float, false)
LINEAR(uint32, u32, double, false)
LINEAR(int32, int, double, false)
LINEAR(uint64, u64, double, false)
LINEAR(int64, i64, double, false)
LINEAR(float32, float, float, true)
LINEAR(float64, double, double, true)
