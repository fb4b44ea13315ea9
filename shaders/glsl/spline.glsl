// Reconstruction of levels and gradients: trilinear, or with SMOOTH a cubic B-spline.
// The spline takes 8 filtered fetches in place of 64 plain ones (Sigg and Hadwiger, "Fast
// Third-Order Texture Filtering", 2005).

#ifdef SMOOTH

// How much further than a trilinear sample it reads, as far as its weights matter.
const float SPLINE_REACH = 0.4;

// The weights of four neighbouring voxels, for a position `f` beyond the second.
mat4x3 spline_weights(vec3 f) {
    vec3 g = 1.0 - f;
    vec3 second = 4.0 - 3.0 * f * f * (1.0 + g);
    vec3 third = 4.0 - 3.0 * g * g * (1.0 + f);
    return mat4x3(g * g * g, second, third, f * f * f) / 6.0;
}

mat4x3 spline_slopes(vec3 f) {
    vec3 g = 1.0 - f;
    return mat4x3(-g * g, -f * (1.0 + 3.0 * g), g * (1.0 + 3.0 * f), f * f) / 2.0;
}

// Two filtered fetches along each axis that stand for four weighted voxels.
struct Taps {
    vec3 low;
    vec3 high;
    vec3 low_weight;
    vec3 high_weight;
};

Taps pair_up(vec3 base, mat4x3 weights) {
    vec3 low = weights[0] + weights[1];
    vec3 high = weights[2] + weights[3];
    vec3 last = vec3(dims - 1);
    return Taps(
        texture_position(clamp(base - 1.0 + weights[1] / low, vec3(0.0), last)),
        texture_position(clamp(base + 1.0 + weights[3] / high, vec3(0.0), last)),
        low,
        high);
}

float sum_row(Taps x, float y, float z) {
    return x.low_weight.x * filtered(vec3(x.low.x, y, z))
        + x.high_weight.x * filtered(vec3(x.high.x, y, z));
}

float sum_plane(Taps x, Taps y, float z) {
    return y.low_weight.y * sum_row(x, y.low.y, z) + y.high_weight.y * sum_row(x, y.high.y, z);
}

float sum_block(Taps x, Taps y, Taps z) {
    return z.low_weight.z * sum_plane(x, y, z.low.z) + z.high_weight.z * sum_plane(x, y, z.high.z);
}

float level_at(vec3 at) {
    Taps taps = pair_up(floor(at), spline_weights(fract(at)));
    return level_of(sum_block(taps, taps, taps), at);
}

vec3 sample_gradient(vec3 at) {
    Taps value = pair_up(floor(at), spline_weights(fract(at)));
    Taps slope = pair_up(floor(at), spline_slopes(fract(at)));
    return vec3(
        sum_block(slope, value, value),
        sum_block(value, slope, value),
        sum_block(value, value, slope));
}

#else

const float SPLINE_REACH = 0.0;

float level_at(vec3 at) {
    return linear_level(at);
}

vec3 sample_gradient(vec3 at) {
    vec3 centre = texture_position(at);
    vec4 offset = vec4(texture_per_voxel, 0.0);
    return 0.5 * vec3(
        filtered(centre + offset.xww) - filtered(centre - offset.xww),
        filtered(centre + offset.wyw) - filtered(centre - offset.wyw),
        filtered(centre + offset.wwz) - filtered(centre - offset.wwz));
}

#endif

// The gradient of how much of the neighbourhood is finite, from `rows` of its 16 rows of voxels.
vec3 presence_gradient(vec3 at, int rows) {
    vec3 gradient = vec3(0.0);
    for (int row = 0; row < rows; row++) {
        for (int x = 0; x < 4; x++) {
            vec3 voxel = floor(at) - 1.0 + vec3(x, row & 3, row >> 2);
            vec3 offset = 0.4 * (voxel - at);
            float falloff = max(1.0 - dot(offset, offset), 0.0);
            bool is_present = is_finite(texelFetch(scan, nearest_voxel(voxel), 0).r);
            gradient += is_present ? vec3(0.0) : -offset * falloff;
        }
    }
    return gradient;
}

// Levels per voxel step. Beside missing voxels, the surface is the edge of those that are there.
vec3 gradient_at(vec3 at) {
    vec3 gradient = sample_gradient(at) * level_from_sample.x;
#ifdef FLOAT_SCAN
    bool is_usable = is_finite(gradient.x) && is_finite(gradient.y) && is_finite(gradient.z);
    // A loop with no iterations is the only branch that Mesa's software renderer skips.
    vec3 edge = TABLE_BINS * presence_gradient(at, is_usable ? 0 : 16);
    gradient = is_usable ? clamp(gradient, -1e12, 1e12) : edge;
#endif
    return gradient;
}
