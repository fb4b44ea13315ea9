// Looking up labels. Their numbers are never interpolated.
// With DISCRETE the scan's own values count as labels too, numbered after the real ones by their
// bin in the transfer table.

layout(binding = 2) uniform usampler3D labels;
layout(binding = 10) uniform usampler3D opened_labels;
layout(binding = 4) uniform sampler2D label_styles; // 256 x 256; hidden labels have no opacity
uniform float thickness_mm;
uniform int cycle; // values above this look like 1, 2 and so on again; 0 for none
uniform vec2 level_from_value;

const uint FIRST_BIN_LABEL = 65536u;

vec4 style_of(uint label) {
#ifdef DISCRETE
    // With no labels there is no table of styles, and a missing texture reads as opaque.
    if (label == 0u) return vec4(0.0);
    if (label >= FIRST_BIN_LABEL) {
        vec4 extinction = texelFetch(transfer_table, ivec2(label - FIRST_BIN_LABEL, 0), 0);
        vec3 colour = extinction.rgb / max(extinction.a, 1e-20);
        return vec4(colour, 1.0 - exp(-extinction.a * thickness_mm));
    }
#endif
    return texelFetch(label_styles, ivec2(label & 255u, label >> 8u), 0);
}

uint label_of(ivec3 voxel) {
    voxel = clamp(voxel, ivec3(0), dims - 1);
    uint label = 0u;
#ifdef LABELS
    label = texelFetch(labels, voxel, 0).r;
#endif
#ifdef DISCRETE
    if (label == 0u || style_of(label).a == 0.0) {
        float level = level_of(brightest(texelFetch(scan, voxel, 0)), vec3(voxel));
        float value = value_of(voxel);
        if (cycle > 0 && level != MISSING && value > cycle + 0.5) {
            level = cycled(value, cycle) * level_from_value.x + level_from_value.y;
        }
        uint bin = uint(clamp(level + 0.5, 0.0, TABLE_BINS - 1.0));
        label = level == MISSING ? 0u : FIRST_BIN_LABEL + bin;
    }
#endif
    return label;
}

bool label_differs_from_opened(ivec3 voxel) {
#ifdef LABEL_DIFFERENCE
    return texelFetch(labels, voxel, 0).r != texelFetch(opened_labels, voxel, 0).r;
#else
    return false;
#endif
}

vec4 style_at(vec3 at) {
    return style_of(label_of(nearest_voxel(at)));
}
