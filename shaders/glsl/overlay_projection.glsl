// An overlay in the projection modes: its strongest value along the ray.

layout(binding = 9) uniform usampler3D skip_field;

float prominence(float value) {
    return shows(value) ? min(strength_of(value), full_strength) : -HUGE;
}

// How far a ray goes through cells that show nothing, less a voxel so that it ends within them.
float empty_start_mm(Ray ray) {
    float voxel_mm = 1.0 / length(ray.direction);
    float along_mm = 0.0;
#ifdef SKIPPING
    while (along_mm < ray.length_mm) {
        ivec3 cell = cell_at(point_on(ray, along_mm));
        int reach = int(texelFetch(skip_field, cell, 0).r) - 1;
        if (reach < 0) break;
        along_mm = max(cube_exit_mm(ray, cell, reach), along_mm * 1.000001 + 0.002 * voxel_mm);
    }
#endif
    return max(along_mm - voxel_mm, 0.0);
}

// A stretch without the empty space at its two ends. The skip field crosses that space faster than
// `add_stretch` would.
Ray trimmed(Ray ray) {
    ray = shortened(ray, empty_start_mm(ray));
    Ray back = ray;
    back.origin = point_on(ray, ray.length_mm);
    back.direction = -ray.direction;
    ray.length_mm -= empty_start_mm(back);
    return ray;
}

RayResult trace(Ray ray, float jitter) {
    Tally tally = Tally(-HUGE, HUGE, vec2(0.0));
    Ray stretch = ray;
    for (int count = 0; count < MAX_STRETCHES && stretch.length_mm > 0.0; count++) {
        Ray occupied = trimmed(stretch);
        if (occupied.length_mm > 0.0) add_stretch(tally, occupied);
        stretch = next_stretch(stretch);
    }
    float peak_mm = tally.peak_mm;
    if (peak_mm == HUGE) return RayResult(vec4(0.0), HUGE, vec3(0.0));
    vec3 at = point_on(ray, peak_mm - ray.entry_mm);
    vec4 colour = overlay_colour(overlay_value(at), textureLod(scan, texture_position(at), 0.0));
    // All projections count as equally far, so that they lie in the order of the list.
    return RayResult(colour.a * vec4(colour.rgb, 1.0), -1e30, ray.towards_eye);
}
