// An overlay in the projection modes: its strongest value along the ray.

uniform float full_strength; // at the end of the colour map

// Nothing beats a value that has the last colour, so the cells behind one are skipped.
float prominence(float value) {
    return shows(value) ? min(strength_of(value), full_strength) : -HUGE;
}

RayResult trace(Ray ray, float jitter) {
    float peak_mm = tally_of(ray, -HUGE).peak_mm;
    if (peak_mm == HUGE) return RayResult(vec4(0.0), HUGE, vec3(0.0));
    vec3 at = point_on(ray, peak_mm - ray.entry_mm);
    vec4 colour = overlay_colour(overlay_value(at), textureLod(scan, texture_position(at), 0.0));
    // All projections count as equally far, so that they lie in the order of the list.
    return RayResult(colour.a * vec4(colour.rgb, 1.0), -1e30, ray.towards_eye);
}
