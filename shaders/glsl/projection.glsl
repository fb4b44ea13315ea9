// Maximum, minimum and average projections. Levels are shares of the window.
// Samples lie on the voxel planes that the ray crosses fastest and evenly between them, with no
// jitter, so that a projection along an axis meets every voxel's own value.

layout(binding = 6) uniform sampler3D scan_ranges;

// How strongly a level stands out. Nothing at or below 0 shows, or can be picked.
float prominence(float level) {
#ifdef MINIMUM
    return level == MISSING ? MISSING : 1.0 - level;
#else
    return level;
#endif
}

Sight trace(Ray ray, float jitter) {
    vec3 speed = abs(ray.direction);
    int axis = speed.x >= max(speed.y, speed.z) ? 0 : speed.y >= speed.z ? 1 : 2;
    float per_plane = max(round(1.0 / step_voxels), 1.0);
    float step_mm = 1.0 / (per_plane * speed[axis]);
    float phase = fract(sign(ray.direction[axis]) * ray.origin[axis] * per_plane);

    float peak = 0.0;
    float peak_mm = -1.0;
    vec2 sum = vec2(0.0); // of levels times lengths, and of lengths
    float last = ray.length_mm / step_mm + phase + 0.5;
    for (float index = 0.0; index < last;) {
        float end = index + 4.0;
#if defined(SKIPPING) && !defined(AVERAGE)
        ivec3 cell = cell_at(point_on(ray, clamp((index - phase) * step_mm, 0.0, ray.length_mm)));
        vec2 range = level_range(texelFetch(scan_ranges, cell, 0).rg);
        end = max(ceil(leaves_cells(ray, cell, 0) / step_mm + phase - 0.02), index + 1.0);
        if (range.x > range.y || max(prominence(range.x), prominence(range.y)) <= peak) index = end;
#endif
        for (; index < min(end, last); index += 4.0) {
            for (int i = 0; i < 4; i++) {
                vec3 span = (index + i - phase + vec3(-0.5, 0.0, 0.5)) * step_mm;
                span = clamp(span, 0.0, ray.length_mm);
                float level = linear_level(point_on(ray, span.y));
                if (level != MISSING) sum += (span.z - span.x) * vec2(level, 1.0);
                if (prominence(level) > peak) {
                    peak = prominence(level);
                    peak_mm = span.y;
                }
            }
        }
    }

#ifdef AVERAGE
    float level = sum.x / max(sum.y, 1e-20);
#else
    float level = prominence(peak);
#endif
    vec3 colour = mapped(level);
    if (peak_mm >= 0.0) {
        vec3 at = point_on(ray, peak_mm);
#ifdef COLOUR_SCAN
        colour = relit(textureLod(scan, texture_position(at), 0.0), level);
#endif
        colour = mix(colour, with_difference(with_label(colour, at), at), 0.6);
    }
    return Sight(vec4(colour, 1.0), peak_mm, ray.towards_eye);
}
