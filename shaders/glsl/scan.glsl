// Sampling the scan. Positions are voxel coordinates, in which centres are whole numbers.
// A "level" is a value on the scale that the pass works in: table bins, or fractions of a window.

layout(binding = 1) uniform sampler3D scan;
layout(binding = 3) uniform sampler3D opened_scan;
uniform ivec3 dims;
uniform vec3 texture_per_voxel;
uniform vec2 level_from_sample; // slope, intercept
uniform vec2 value_from_sample;

const float HUGE = 3e38;
const float MISSING = -HUGE; // the level of a NaN or infinite voxel
const vec3 DIFFERENCE_COLOUR = vec3(1.0, 0.15, 0.75);

bool is_finite(float number) {
    return (floatBitsToUint(number) & 0x7f800000u) != 0x7f800000u;
}

float brightest(vec4 texel) {
#ifdef COLOUR_SCAN
    return max(texel.r, max(texel.g, texel.b));
#else
    return texel.r;
#endif
}

ivec3 nearest_voxel(vec3 at) {
    return clamp(ivec3(floor(at + 0.5)), ivec3(0), dims - 1);
}

vec3 texture_position(vec3 at) {
    return (at + 0.5) * texture_per_voxel;
}

float filtered(vec3 position) {
    return brightest(textureLod(scan, position, 0.0));
}

float level_of(float sampled, vec3 at) {
#ifdef FLOAT_SCAN
    // A NaN voxel makes every interpolated sample near it NaN, but only that voxel should vanish.
    if (!is_finite(sampled)) {
        sampled = texelFetch(scan, nearest_voxel(at), 0).r;
        if (!is_finite(sampled)) return MISSING;
    }
#endif
    return sampled * level_from_sample.x + level_from_sample.y;
}

// A voxel in the scan's units.
float value_of(ivec3 voxel) {
    return brightest(texelFetch(scan, voxel, 0)) * value_from_sample.x + value_from_sample.y;
}

// Where a number of 1 or more falls in a cycle from 1 to `last`. A float's remainder would give
// all large numbers one place.
int cycled(float number, int last) {
    uint whole = number < 4e9 ? uint(round(number)) : floatBitsToUint(number);
    return int((whole - 1u) % uint(last)) + 1;
}

float linear_level(vec3 at) {
    return level_of(filtered(texture_position(at)), at);
}

// The levels of a cell's least and greatest sample, in order; reversed if it has no finite one.
vec2 level_range(vec2 samples) {
    if (samples.x > samples.y) return vec2(HUGE, -HUGE);
    vec2 ends = samples * level_from_sample.x + level_from_sample.y;
    return vec2(min(ends.x, ends.y), max(ends.x, ends.y));
}

bool differs_from_opened(ivec3 voxel) {
    uint now = floatBitsToUint(texelFetch(scan, voxel, 0).r);
    return now != floatBitsToUint(texelFetch(opened_scan, voxel, 0).r);
}
