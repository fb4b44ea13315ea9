// Draws one plane through the scan. Levels are fractions of the window.
// Overlays go between the scan and its labels, so with those it runs again as ON_TOP.

uniform bool by_number;
uniform bool takes_minimum;

vec4 colour_of(vec4 texel, float level, vec3 at) {
    if (level == MISSING) return background;
#ifdef COLOUR_SCAN
    return vec4(rescaled_colour(texel, level), 1.0);
#else
    return vec4(by_number ? number_colour(value_of(nearest_voxel(at))) : map_colour(level), 1.0);
#endif
}

#ifdef SLAB
float prominence(float level) {
    return takes_minimum ? -level : level;
}
#endif

vec4 scan_colour(ivec2 pixel, vec3 at) {
#if defined(ON_TOP)
    return imageLoad(picture, pixel);
#elif defined(SLAB)
    SlabSample slab = slab_sample(at, steps_in_grid(at, slab_step, dims));
    return colour_of(slab.texel, slab.level, at);
#else
    if (!is_in_grid(at, dims)) return background;
    vec4 texel = texel_at(at);
    return colour_of(texel, level_of(brightest(texel), at), at);
#endif
}

void visit(ivec2 pixel) {
    vec3 at = under_pixel(voxel_from_pixel, pixel);
    vec4 colour = scan_colour(pixel, at);
    if (is_in_grid(at, dims)) {
#ifdef LABELS
        uint label = label_of(nearest_voxel(at));
        vec4 style = style_of(label);
        if (style.a > 0.0) {
            float opacity = label_outline && is_on_outline(at, label) ? 1.0 : style.a * label_fill;
            colour = mix(colour, vec4(style.rgb, 1.0), opacity);
        }
#endif
#ifdef DIFFERENCE
        ivec3 voxel = nearest_voxel(at);
        if (differs_from_opened(voxel) || label_differs_from_opened(voxel)) {
            colour = mix(colour, vec4(DIFFERENCE_COLOUR, 1.0), 0.55);
        }
#endif
    }
    imageStore(picture, pixel, colour);
}
