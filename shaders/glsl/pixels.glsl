// The `main` of a pass that runs one thread for each pixel of a rectangle.

layout(local_size_x = 64) in;
layout(binding = 0, rgba8) uniform image2D picture;
uniform ivec2 first_pixel;
uniform ivec2 end_pixel;
uniform vec2 tile_origin; // where the target lies in a larger picture
uniform vec4 background; // premultiplied

void visit(ivec2 pixel);

void main() {
    // Consecutive threads get 4 x 4 blocks of the 8 x 8 pixels, since rays that are close together
    // take the same branches and read the same voxels.
    int lane = int(gl_LocalInvocationID.x);
    ivec2 within = ivec2((lane & 3) | ((lane >> 2) & 4), ((lane >> 2) & 3) | ((lane >> 3) & 4));
    ivec2 pixel = first_pixel + 8 * ivec2(gl_WorkGroupID.xy) + within;
    if (all(lessThan(pixel, end_pixel))) visit(pixel);
}
