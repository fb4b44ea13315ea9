// An overlay as a solid: the surface where a ray first meets a value that shows.
//
// Every point of that surface has the threshold's value, so its colour is taken from the strongest
// value a little way in. A face that clipping leaves has its own values, as a slice does.

layout(binding = 9) uniform usampler3D skip_field;
uniform bool interpolate;
uniform float span; // a difference of values that counts as large

const int PEAK_REACH_VOXELS = 10;

// How far along a stretch its first sample lies that shows, or HUGE. Samples are fetched in strides
// of four, and skipping jumps whole strides, so it moves no sample.
float first_shown_mm(Ray ray, float step_mm, float jitter) {
    float found_mm = shows(overlay_value(ray.origin)) ? 0.0 : HUGE;
    float stride = 0.0;
    while (found_mm == HUGE && (4.0 * stride - jitter) * step_mm < ray.length_mm) {
#ifdef SKIPPING
        ivec3 cell = cell_at(point_on(ray, max((4.0 * stride - jitter) * step_mm, 0.0)));
        int reach = int(texelFetch(skip_field, cell, 0).r) - 1;
        float resume = floor((cube_exit_mm(ray, cell, reach) / step_mm + jitter) / 4.0 - 0.01);
        if (reach >= 0 && resume > stride) {
            stride = resume;
            continue;
        }
#endif
        for (int i = 4; i > 0; i--) {
            float along_mm = min((4.0 * stride + i - jitter) * step_mm, ray.length_mm);
            if (shows(overlay_value(point_on(ray, along_mm)))) found_mm = along_mm;
        }
        stride++;
    }
    return found_mm;
}

// Closes in on the surface from a point just within it, and stays within.
float surface_mm(Ray ray, float within_mm, float step_mm) {
    float before_mm = max(within_mm - step_mm, 0.0);
    for (int i = 0; i < 5; i++) {
        float middle_mm = 0.5 * (before_mm + within_mm);
        bool is_within = shows(overlay_value(point_on(ray, middle_mm)));
        within_mm = is_within ? middle_mm : within_mm;
        before_mm = is_within ? before_mm : middle_mm;
    }
    return within_mm;
}

// How far along the ray the strongest value lies, of those that follow without a gap.
float peak_mm(Ray ray, float from_mm, int reach_voxels) {
    float voxel_mm = 1.0 / length(ray.direction);
    float strongest = -HUGE;
    float strongest_mm = from_mm;
    for (int i = 0; i <= reach_voxels; i++) {
        float along_mm = min(from_mm + i * voxel_mm, ray.length_mm);
        float strength = strength_of(overlay_value(point_on(ray, along_mm)));
        if (strength < threshold) break;
        strongest_mm = strength > strongest ? along_mm : strongest_mm;
        strongest = max(strongest, strength);
    }
    return strongest_mm;
}

// It is bounded so that a NaN or a wild value beside a surface cannot spoil its normal.
float bounded_strength(vec3 at) {
    return clamp((strength_of(overlay_value(at)) - threshold) / span, -8.0, 8.0);
}

vec3 strength_gradient(vec3 at) {
    vec3 gradient;
    for (int axis = 0; axis < 3; axis++) {
        vec3 offset = mat3(0.8)[axis];
        gradient[axis] = bounded_strength(at + offset) - bounded_strength(at - offset);
    }
    return gradient;
}

// The gradient of how much of the neighbourhood is like a value, which smooths over voxels' steps.
vec3 coverage_gradient(vec3 at, float value, int reach) {
    vec3 first = floor(at) + 1.0 - reach;
    vec3 gradient = vec3(0.0);
    for (int row = 0; row < 4 * reach * reach; row++) {
        for (int x = 0; x < 2 * reach; x++) {
            vec3 voxel = first + vec3(x, row % (2 * reach), row / (2 * reach));
            float other = overlay_value(voxel);
            bool is_alike = by_number ? other == value : shows(other);
            vec3 offset = (voxel - at) / reach;
            float weight = max(1.0 - dot(offset, offset), 0.0);
            gradient += (is_alike ? weight : -weight) * weight * offset;
        }
    }
    return gradient;
}

vec3 overlay_normal(Ray ray, vec3 at, float value) {
    // A loop with no iterations is the only branch that Mesa's software renderer skips.
    vec3 gradient = coverage_gradient(at, value, interpolate ? 0 : sample_count == 0 ? 2 : 3);
    if (interpolate) gradient = strength_gradient(at);
    if (length(gradient) < 1e-12) return ray.towards_eye;
    vec3 normal = normalize(normalize(gradient) * voxel_from_eye);
    return faceforward(normal, -ray.towards_eye, normal);
}

RayResult trace(Ray ray, float jitter) {
    float step_mm = step_voxels / length(ray.direction);
    float found_mm = HUGE;
    for (int count = 0; count < MAX_STRETCHES && ray.length_mm > 0.0; count++) {
        found_mm = first_shown_mm(ray, step_mm, jitter);
        if (found_mm != HUGE) break;
        ray = next_stretch(ray);
    }
    if (found_mm == HUGE) return RayResult(vec4(0.0), HUGE, vec3(0.0));

    bool is_face = found_mm == 0.0;
    float along_mm = surface_mm(ray, found_mm, step_mm);
    int reach_voxels = is_face || by_number ? 0 : PEAK_REACH_VOXELS;
    vec3 within = point_on(ray, peak_mm(ray, along_mm, reach_voxels));
    float value = overlay_value(within);
    vec4 colour = overlay_colour(value, textureLod(scan, texture_position(within), 0.0));
    // A reference that encloses the edited labels would hide the marks on their surface.
    if (label_differs_from_opened(nearest_voxel(within))) {
        colour.rgb = mix(colour.rgb, DIFFERENCE_COLOUR, 0.7);
    }
    vec3 normal = is_face ? ray.entry_normal : overlay_normal(ray, point_on(ray, along_mm), value);
    vec3 light = is_face && ray.is_clipped
        ? vec3(1.0, 0.0, 0.0)
        : phong_terms(normal, ray.towards_eye);
    vec3 lit = min(colour.rgb * (light.x + light.y) + light.z, 1.0);
    return RayResult(colour.a * vec4(lit, 1.0), ray.entry_mm + along_mm, normal);
}
