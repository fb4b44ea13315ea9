// The faces that clipping and cuts leave, drawn like slices.

#ifdef SLICE_FACES

uniform vec2 fraction_from_sample; // of the window
uniform float label_fill;
uniform bool label_outline;

// How much of a face a level covers. Air leaves it open, whatever the window.
float face_opacity(float level) {
#if defined(ISO)
    return float(level >= 0.0);
#elif defined(EMPTINESS)
    float faintest = empty_levels.y - background_level;
    return smoothstep(faintest, 1.3 * faintest, substance(level));
#else
    return level == MISSING ? 0.0 : min(6.0 * thickness_mm * extinction_at(level).a, 1.0);
#endif
}

// The colour of a face, from a texel of the scan and the labels at the point `at`.
vec3 face_colour(vec4 texel, vec3 at, Ray ray) {
    float fraction = brightest(texel) * fraction_from_sample.x + fraction_from_sample.y;
#ifdef COLOUR_SCAN
    vec3 colour = rescaled_colour(texel, fraction);
#else
    vec3 colour = map_colour(fraction);
#endif
#ifdef LABELS
    uint label = label_of(nearest_voxel(at));
    float line_mm = 1.2 * pixel_span * (orthographic ? 1.0 : ray.entry_mm);
    bool is_on_outline = false;
    for (int side = 0; side < 4; side++) {
        vec3 across = cross(ray.entry_normal, mat3(1.0)[side & 1]);
        vec3 beside = at + voxel_from_eye * across * (side < 2 ? line_mm : -line_mm);
        is_on_outline = is_on_outline || label_of(nearest_voxel(beside)) != label;
    }
    vec4 style = style_of(label);
    float opacity = label_outline && is_on_outline ? sign(style.a) : style.a * label_fill;
    colour = mix(colour, style.rgb, opacity);
#endif
    return colour;
}

// The share of a face's light that nothing blocks, so that it can be read at the bottom of a pit.
const float FACE_GLOW = 0.45;

// The ambient and the direct light on a face. With its glow, one that is turned to the eye has the
// slice's own colours, and a slope dims it just enough to show its shape.
vec2 face_light(vec3 normal, vec3 towards_eye) {
    if (!shading) return vec2(0.4, 0.15);
    float facing = max(dot(normal, towards_eye), 0.0);
    float lit = max(dot(normal, towards_light), 0.0) / max(dot(towards_eye, towards_light), 0.5);
    return vec2(0.15 + 0.25 * facing, 0.15 * min(lit, 1.0));
}

#endif
