// Starts an overlay's skip field: 0 in each cell that may show something, MAX_SKIP in the others.

layout(binding = 6) uniform sampler3D ranges;
layout(binding = 0, r8ui) uniform writeonly uimage3D distances;

void visit(ivec3 cell) {
    vec2 samples = texelFetch(ranges, cell, 0).rg;
#ifdef LABELS
    bool is_occupied = samples.y > 0.0;
#else
    vec2 range = level_range(samples);
    bool is_occupied = range.x <= range.y && (shows(range.x) || shows(range.y));
#endif
    imageStore(distances, cell, uvec4(is_occupied ? 0 : MAX_SKIP));
}
