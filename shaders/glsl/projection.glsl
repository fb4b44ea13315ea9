// Maximum, minimum and average projections. Levels are fractions of the window.

// The measure that the projection takes the maximum of. Nothing at or below 0 shows or is picked.
float prominence(float level) {
#ifdef MINIMUM
    return level == MISSING ? MISSING : 1.0 - level;
#else
    return level;
#endif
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
