layout(binding = 8) uniform sampler2D colour_maps;
uniform int colour_map;

vec3 colour_in_map(int map, float level) {
    return texelFetch(colour_maps, ivec2(clamp(level, 0.0, 1.0) * 255.0 + 0.5, map), 0).rgb;
}

// The colour of a fraction of the window.
vec3 map_colour(float level) {
    return colour_in_map(colour_map, level);
}

// The colour of a label number. 0 is black.
vec3 number_colour(float number) {
    int column = number > 0.5 ? cycled(number, NUMBER_CYCLE) : 0;
    return texelFetch(colour_maps, ivec2(column, textureSize(colour_maps, 0).y - 1), 0).rgb;
}

// A colour voxel, scaled so that its brightest channel equals `level`.
vec3 rescaled_colour(vec4 texel, float level) {
    return texel.rgb * clamp(level, 0.0, 1.0) / max(brightest(texel), 1e-3);
}
