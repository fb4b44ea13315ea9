// The fraction of light that each coarse cell stops, for occlusion and shadows.

layout(binding = 6) uniform usampler3D skip_field;
layout(binding = 0, r8) uniform writeonly image3D blockers;
uniform vec3 voxels_per_cell;
uniform ivec3 samples_per_cell;
uniform float light_cell_mm;

float opacity_at(vec3 at) {
    float level = linear_level(at);
#if defined(ISO)
    float opacity = float(level >= 0.0);
#elif defined(DISCRETE)
    float opacity = 0.0;
#else
    float opacity = level == MISSING ? 0.0 : 1.0 - exp(-extinction_at(level).a * light_cell_mm);
#endif
#if defined(LABELS) || defined(DISCRETE)
    // A translucent label is only a shell, so nothing but a nearly opaque one stops light.
    opacity = max(opacity, pow(style_at(at).a, 8.0));
#endif
    return opacity;
}

bool is_empty(vec3 centre) {
#ifdef SKIPPING
    ivec3 first = cell_at(centre - 0.5 * voxels_per_cell) - cell_at(centre);
    ivec3 last = cell_at(centre + 0.5 * voxels_per_cell) - cell_at(centre);
    ivec3 reach = max(-first, last);
    return int(texelFetch(skip_field, cell_at(centre), 0).r) > max(reach.x, max(reach.y, reach.z));
#else
    return false;
#endif
}

void visit(ivec3 cell) {
    vec3 corner = vec3(cell) * voxels_per_cell - 0.5;
    vec3 centre = corner + 0.5 * voxels_per_cell;
    float shown = is_empty(centre) ? 0.0 : 1.0;
    for (int i = SCAN_FACES; i < plane_count; i++) {
        shown *= clamp(0.5 - dot(planes[i], vec4(centre, 1.0)) / light_cell_mm, 0.0, 1.0);
    }
    for (int hollow = 0; hollow < hollow_count; hollow++) {
        float depth_mm = HUGE;
        for (int i = 0; i < HOLLOW_WALLS; i++) {
            vec4 wall = hollow_walls[hollow * HOLLOW_WALLS + i];
            depth_mm = min(depth_mm, dot(wall, vec4(centre, 1.0)));
        }
        shown *= clamp(0.5 - depth_mm / light_cell_mm, 0.0, 1.0);
    }
    ivec3 count = shown > 0.0 ? samples_per_cell : ivec3(0);
    vec3 spacing = voxels_per_cell / vec3(samples_per_cell);
    float sum = 0.0;
    for (int z = 0; z < count.z; z++) {
        for (int y = 0; y < count.y; y++) {
            for (int x = 0; x < count.x; x++) {
                sum += opacity_at(corner + (vec3(x, y, z) + 0.5) * spacing);
            }
        }
    }
    imageStore(blockers, cell, vec4(shown * sum / max(count.x * count.y * count.z, 1)));
}
