// Spreads Chebyshev distances along one axis (Deakin and Knackstedt, "Efficient ray casting of
// volumetric images using distance maps", 2020). Here they stop at MAX_SKIP, so that an edit
// changes only the cells near it.

layout(binding = 6) uniform usampler3D before;
layout(binding = 0, r8ui) uniform writeonly uimage3D after;
uniform ivec3 axis;

int distance_of(ivec3 cell) {
    return int(texelFetch(before, clamp(cell, ivec3(0), textureSize(before, 0) - 1), 0).r);
}

void visit(ivec3 cell) {
    int least = distance_of(cell);
    for (int reach = 1; reach < least; reach++) {
        int nearer = min(distance_of(cell - reach * axis), distance_of(cell + reach * axis));
        least = min(least, max(nearer, reach));
    }
    imageStore(after, cell, uvec4(least));
}
