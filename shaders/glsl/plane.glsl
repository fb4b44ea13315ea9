// The voxels under a slice's pixels.

uniform mat3 voxel_from_pixel; // of (x, y, 1)
uniform bool interpolate;
uniform float label_fill;
uniform bool label_outline;

vec3 under_pixel(mat3 from_pixel, ivec2 pixel) {
    // The small offset decides which voxel shows where the plane runs exactly between two.
    return from_pixel * vec3(tile_origin + vec2(pixel) + 0.5, 1.0) + 3e-4;
}

bool is_in_grid(vec3 at, ivec3 size) {
    return at == clamp(at, vec3(-0.5), vec3(size) - 0.5);
}

vec4 texel_at(vec3 at) {
    return interpolate
        ? textureLod(scan, texture_position(at), 0.0)
        : texelFetch(scan, nearest_voxel(at), 0);
}

bool is_on_outline(vec3 at, uint label) {
    for (int side = 0; side < 4; side++) {
        vec3 beside = at + voxel_from_pixel[side & 1] * (side < 2 ? 1.5 : -1.5);
        if (!is_in_grid(beside, dims) || label_of(nearest_voxel(beside)) != label) return true;
    }
    return false;
}
