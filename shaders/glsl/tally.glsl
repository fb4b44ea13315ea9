// Finds the peak and the sum of the levels along a ray.
// Samples lie on the voxel planes that the ray crosses fastest and evenly between them, with no
// jitter, so that a projection along an axis meets every voxel's own value.

layout(binding = 6) uniform sampler3D scan_ranges;

// The measure that the peak is the maximum of. Over a range of levels, it is greatest at an end.
float prominence(float level);

// Whether a stretch of the ray within one layer of cells could beat the peak.
bool is_worth_sampling(vec3 from, vec3 to, int axis, float peak) {
#if defined(SKIPPING) && !defined(AVERAGE)
    // It crosses at most one border on each of the other two axes.
    ivec3 first = cell_at(max(from, -0.5));
    ivec3 last = cell_at(max(to, -0.5));
    bvec3 along = equal(ivec3(axis), ivec3(0, 1, 2));
    vec3 layer = vec3(cell_at(0.5 * (from + to)));
    vec2 samples = vec2(HUGE, -HUGE);
    for (int corner = 0; corner < 4; corner++) {
        bvec3 far = bvec3(corner & 1, corner & 2, corner == 1 || corner == 2);
        vec3 cell = mix(mix(vec3(first), vec3(last), far), layer, along);
        vec2 range = texelFetch(scan_ranges, ivec3(cell), 0).rg;
        samples = vec2(min(samples.x, range.x), max(samples.y, range.y));
    }
    vec2 range = level_range(samples);
    return range.x <= range.y && max(prominence(range.x), prominence(range.y)) > peak;
#else
    return true;
#endif
}

// What a ray has passed so far.
struct Tally {
    float peak;
    float peak_mm; // from the eye
    vec2 sum; // of levels times lengths, and of lengths
};

void add_stretch(inout Tally tally, Ray ray) {
    vec3 speed = abs(ray.direction);
    int axis = speed.x >= max(speed.y, speed.z) ? 0 : speed.y >= speed.z ? 1 : 2;
    int per_layer = CELL_EDGE * int(max(round(1.0 / step_voxels), 1.0));
    float layer_mm = CELL_EDGE / speed[axis];
    float step_mm = layer_mm / per_layer;
    float phase = fract(sign(ray.direction[axis]) * (ray.origin[axis] + 1.0) / CELL_EDGE);

    // Neighbouring rays keep in step, a layer of cells at a time. If each jumps from cell to
    // cell they drift apart, and that is slower than not skipping at all.
    for (float layer = -phase; layer * layer_mm - step_mm < ray.length_mm; layer++) {
#ifdef OVERLAY
        if (tally.peak >= full_strength) break; // nothing beats the last colour
#endif
        vec2 ends = clamp(vec2(layer, layer + 1.0) * layer_mm, 0.0, ray.length_mm);
        vec3 from = point_on(ray, ends.x);
        if (!is_worth_sampling(from, point_on(ray, ends.y), axis, tally.peak)) continue;
        for (int first = 0; first < per_layer; first += 4) {
            for (int i = 0; i < 4; i++) {
                vec3 span = layer * layer_mm + (first + i + vec3(-0.5, 0.0, 0.5)) * step_mm;
                span = clamp(span, 0.0, ray.length_mm);
                float level = linear_level(point_on(ray, span.y));
                if (level != MISSING) tally.sum += (span.z - span.x) * vec2(level, 1.0);
                if (prominence(level) > tally.peak) {
                    tally.peak = prominence(level);
                    tally.peak_mm = ray.entry_mm + span.y;
                }
            }
        }
    }
}
