// What an overlay shows of its values. In its passes the overlay is bound as the scan, positions
// are its own voxel coordinates, and levels are its values. With LABELS it is a layer of labels.

uniform float threshold; // the least strength that shows
uniform float full_strength; // at the end of the colour map
uniform vec2 fraction_from_strength; // of the colour map
uniform int negative_colour_map; // or -1, if negative values simply fall below the threshold
uniform bool by_number;
uniform float overlay_opacity;

float strength_of(float value) {
    return negative_colour_map >= 0 && value != MISSING ? abs(value) : value;
}

bool shows(float value) {
    return strength_of(value) >= threshold;
}

// The sampler decides whether values are interpolated.
float overlay_value(vec3 at) {
#ifdef LABELS
    uint label = label_of(nearest_voxel(at));
    return style_of(label).a > 0.0 ? float(label) : 0.0;
#else
    return linear_level(at);
#endif
}

// The colour and the opacity of a value that shows. Only a colour volume needs its texel.
vec4 overlay_colour(float value, vec4 texel) {
#ifdef LABELS
    return style_of(uint(value)) * vec4(1.0, 1.0, 1.0, overlay_opacity);
#else
    float fraction = strength_of(value) * fraction_from_strength.x + fraction_from_strength.y;
#ifdef COLOUR_SCAN
    vec3 colour = rescaled_colour(texel, fraction);
#else
    bool is_negative = negative_colour_map >= 0 && value < 0.0;
    vec3 colour = by_number
        ? number_colour(strength_of(value))
        : colour_in_map(is_negative ? negative_colour_map : colour_map, fraction);
#endif
    return vec4(colour, overlay_opacity);
#endif
}
