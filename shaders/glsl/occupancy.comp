// Starts the skip field: 0 in each cell that may hold something visible, MAX_SKIP in the others.

layout(binding = 6) uniform sampler3D scan_ranges;
layout(binding = 7) uniform sampler3D label_ranges;
layout(binding = 0, r8ui) uniform writeonly uimage3D distances;

void visit(ivec3 cell) {
    vec2 range = level_range(texelFetch(scan_ranges, cell, 0).rg);
    bool empty = range.x > range.y;
    for (int i = 0; i < clear_range_count; i++) empty = empty || is_within(range, clear_ranges[i]);
#ifdef WALLS
    // A wall shows even in transparent tissue. It lies where empty space and the subject meet.
    bool has_empty_space = range.x <= empty_levels.y && range.y >= empty_levels.x;
    empty = empty && !(has_empty_space && !is_within(range, empty_levels));
#endif
#ifdef LABELS
    empty = empty && texelFetch(label_ranges, cell, 0).g == 0.0;
#endif
    imageStore(distances, cell, uvec4(empty ? MAX_SKIP : 0));
}
