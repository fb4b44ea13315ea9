// What a stride shows, of a transfer function or with ISO of a solid.
//
// It is shaded once, where its opacity is centred, which also places the hit between samples.

uniform vec3 iso_colour;

// What one stride shows.
struct Surface {
    float opacity;
    vec3 colour;
    float along_mm;
    vec3 normal;
};

// The normal that a gradient gives. A gradient weaker than `weak` is blended with the last normal.
vec3 normal_from(vec3 gradient, float weak, Ray ray, vec3 last) {
    float strength = length(gradient);
    if (strength < 1e-12) return last;
    vec3 normal = normalize(gradient / strength * voxel_from_eye);
    normal = faceforward(normal, -ray.towards_eye, normal);
    return normalize(mix(last, normal, min(strength / weak, 1.0)) + 1e-6 * ray.towards_eye);
}

// Composites the four samples of the latest stride into one surface.
Surface composite_stride(March march, vec3 normal) {
    Surface sum = Surface(0.0, vec3(0.0), 0.0, normal);
    float start_mm = march.start_mm;
    float before = march.start_level;
    for (int i = 0; i < 4; i++) {
        float level = march.levels[i];
#ifdef ISO
        float opacity = float(max(before, level) >= 0.0);
        float fraction = before >= 0.0 ? 0.0 : min(before / min(before - level, -1e-20), 1.0);
        vec3 colour = iso_colour;
#else
        vec4 extinction = mean_extinction(before, level);
        float opacity = 1.0 - exp(-extinction.a * (march.ends_mm[i] - start_mm));
        float fraction = 0.5;
        vec3 colour = min(extinction.rgb / max(extinction.a, 1e-20), 1.0);
#endif
        float weight = opacity * (1.0 - sum.opacity);
        sum.colour += weight * colour;
        sum.along_mm += weight * mix(start_mm, march.ends_mm[i], fraction);
        sum.opacity += weight;
        start_mm = march.ends_mm[i];
        before = level;
    }
    sum.colour /= max(sum.opacity, 1e-20);
    sum.along_mm /= max(sum.opacity, 1e-20);
    return sum;
}

// How opaque the scan is where the scan's edge, a plane or a wall cuts through it.
float cut_opacity(Ray ray, float level) {
#ifdef ISO
    return float(level >= 0.0);
#else
    if (level == MISSING) return 0.0;
    return 1.0 - exp(-6.0 * extinction_at(level).a / length(ray.direction));
#endif
}

// The colour of a colour scan, mostly without its brightness, which decides its opacity.
vec3 own_colour(vec4 texel) {
    return texel.rgb * pow(max(brightest(texel), 1e-3), -0.7);
}

// A layer of one tissue, which stands for the voxels just behind a wall.
Surface even_surface(vec4 texel, float thick_mm, vec3 at, vec3 normal) {
    float level = brightest(texel) * level_from_sample.x + level_from_sample.y;
#ifdef ISO
    Surface surface = Surface(float(level >= 0.0), iso_colour, 0.0, normal);
#else
    vec4 extinction = mean_extinction(level, level);
    vec3 colour = min(extinction.rgb / max(extinction.a, 1e-20), 1.0);
    Surface surface = Surface(1.0 - exp(-extinction.a * thick_mm), colour, 0.0, normal);
#endif
#ifdef COLOUR_SCAN
    surface.colour = own_colour(texel);
#endif
    surface.colour = with_label(surface.colour, at);
    return surface;
}

Surface scan_surface(March march, Ray ray, float cut, vec3 last_normal) {
    Surface surface = composite_stride(march, last_normal);
    if (surface.opacity < 1e-4) return Surface(0.0, vec3(0.0), 0.0, last_normal);
    float voxel_mm = march.step_mm / step_voxels;
    vec3 at = point_on(ray, surface.along_mm);
#ifdef COLOUR_SCAN
    surface.colour = own_colour(textureLod(scan, texture_position(at), 0.0));
#endif
    surface.colour = with_label(surface.colour, point_on(ray, surface.along_mm + 0.75 * voxel_mm));
#ifdef ISO
    const float WEAK_GRADIENT = 1e-12;
#else
    const float WEAK_GRADIENT = 0.002 * TABLE_BINS;
#endif
    vec3 normal = normal_from(gradient_at(at), WEAK_GRADIENT, ray, last_normal);
    // On a cut face, shade with the plane's normal and not with the gradient behind it.
    float on_cut = cut * (1.0 - smoothstep(2.0, 8.0, surface.along_mm / voxel_mm));
    surface.normal = normalize(mix(normal, ray.entry_normal, on_cut));
    return surface;
}

#if defined(LABELS) || defined(DISCRETE)
// A label is drawn as a thin shell, at the place where the ray enters it.
Surface label_surface(March march, Ray ray) {
    float along_mm = max(march.entered_mm - 0.5 * march.step_mm, 0.0);
    vec3 gradient = label_gradient(point_on(ray, along_mm), march.entered_label);
    vec3 normal = normal_from(gradient, 0.1, ray, ray.towards_eye);
    vec4 style = style_of(march.entered_label);
    bool is_cut = march.entered_mm <= march.step_mm;
    return Surface(style.a, style.rgb, along_mm, is_cut ? ray.entry_normal : normal);
}
#endif
