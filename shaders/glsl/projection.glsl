// Maximum, minimum and average projections. Levels are fractions of the window.
// Samples lie on the voxel planes that the ray crosses fastest and evenly between them, with no
// jitter, so that a projection along an axis meets every voxel's own value.

layout(binding = 6) uniform sampler3D scan_ranges;

// The measure that the projection takes the maximum of. Nothing at or below 0 shows or is picked.
float prominence(float level) {
#ifdef MINIMUM
    return level == MISSING ? MISSING : 1.0 - level;
#else
    return level;
#endif
}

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

RayResult trace(Ray ray, float jitter) {
    Tally tally = Tally(0.0, HUGE, vec2(0.0));
    Ray stretch = ray;
    for (int count = 0; count < MAX_STRETCHES && stretch.length_mm > 0.0; count++) {
        add_stretch(tally, stretch);
        stretch = next_stretch(stretch);
    }

#ifdef AVERAGE
    float level = tally.sum.x / max(tally.sum.y, 1e-20);
#else
    float level = prominence(tally.peak);
#endif
    vec3 colour = map_colour(level);
    if (tally.peak_mm != HUGE) {
        vec3 at = point_on(ray, tally.peak_mm - ray.entry_mm);
#ifdef COLOUR_SCAN
        colour = rescaled_colour(textureLod(scan, texture_position(at), 0.0), level);
#endif
        colour = mix(colour, with_difference(with_label(colour, at), at), 0.6);
    }
    return RayResult(vec4(colour, 1.0), tally.peak_mm, ray.towards_eye);
}
