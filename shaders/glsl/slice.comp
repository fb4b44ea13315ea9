// Draws one plane through the scan. Levels are fractions of the window.

uniform mat3 voxel_from_pixel; // of (x, y, 1)
uniform bool by_number;
uniform bool interpolate;
uniform float label_fill;
uniform bool label_outline;

bool is_in_scan(vec3 at) {
    return at == clamp(at, vec3(-0.5), vec3(dims) - 0.5);
}

vec4 scan_colour(vec3 at) {
    vec4 texel = interpolate
        ? textureLod(scan, texture_position(at), 0.0)
        : texelFetch(scan, nearest_voxel(at), 0);
    float level = level_of(brightest(texel), at);
    if (level == MISSING) return background;
#ifdef COLOUR_SCAN
    return vec4(rescaled_colour(texel, level), 1.0);
#else
    return vec4(by_number ? number_colour(value_of(nearest_voxel(at))) : map_colour(level), 1.0);
#endif
}

bool is_on_outline(vec3 at, uint label) {
    for (int side = 0; side < 4; side++) {
        vec3 beside = at + voxel_from_pixel[side & 1] * (side < 2 ? 1.5 : -1.5);
        if (!is_in_scan(beside) || label_of(nearest_voxel(beside)) != label) return true;
    }
    return false;
}

void visit(ivec2 pixel) {
    // The small offset decides which voxel shows where the plane runs exactly between two.
    vec3 at = voxel_from_pixel * vec3(tile_origin + vec2(pixel) + 0.5, 1.0) + 3e-4;
    vec4 colour = background;
    if (is_in_scan(at)) {
        colour = scan_colour(at);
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
