// The least and greatest sample of each cell; with LABELS, of its labels' opacities.
// Neighbouring cells share a layer of voxels, so a range bounds every trilinear sample inside.
// Each thread takes one x, which keeps fetches side by side, and a second step joins the columns.

layout(local_size_x = 64) in;
layout(binding = 0, rg32f) uniform writeonly image3D ranges;
uniform ivec3 first_cell;
uniform ivec3 end_cell;

shared vec2 columns[64];

vec2 range_of(ivec3 voxel) {
#if defined(LABELS)
    return vec2(style_of(label_of(voxel)).a);
#else
    float sampled = brightest(texelFetch(scan, clamp(voxel, ivec3(0), dims - 1), 0));
#if defined(COLOUR_SCAN)
    // A blend of two colours can be darker than either.
    return vec2(0.0, sampled);
#elif defined(FLOAT_SCAN)
    return is_finite(sampled) ? vec2(sampled) : vec2(HUGE, -HUGE);
#else
    return vec2(sampled);
#endif
#endif
}

vec2 joined(vec2 a, vec2 b) {
    return vec2(min(a.x, b.x), max(a.y, b.y));
}

void main() {
    int lane = int(gl_LocalInvocationID.x);
    ivec3 cell = first_cell + ivec3(gl_WorkGroupID) * ivec3(CELLS_PER_GROUP, 1, 1);
    ivec3 corner = cell * CELL_EDGE - 1 + ivec3(lane, 0, 0);
    vec2 range = vec2(HUGE, -HUGE);
    if (lane <= min(CELLS_PER_GROUP, end_cell.x - cell.x) * CELL_EDGE) {
        for (int z = 0; z <= CELL_EDGE; z++) {
            for (int y = 0; y <= CELL_EDGE; y++) {
                range = joined(range, range_of(corner + ivec3(0, y, z)));
            }
        }
    }
    columns[lane] = range;
    barrier();

    cell.x += lane;
    if (lane >= CELLS_PER_GROUP || cell.x >= end_cell.x) return;
    range = vec2(HUGE, -HUGE);
    for (int x = 0; x <= CELL_EDGE; x++) range = joined(range, columns[lane * CELL_EDGE + x]);
    imageStore(ranges, cell, vec4(range, 0.0, 0.0));
}
