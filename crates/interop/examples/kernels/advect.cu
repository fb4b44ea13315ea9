#include "pixel.cuh"

__device__ float noise(unsigned x, unsigned y, unsigned frame) {
    unsigned hash = (x * 0x9e3779b1u) ^ (y * 0x85ebca77u) ^ (frame * 0xc2b2ae3du);
    hash = (hash ^ (hash >> 15)) * 0x2c1b3c6du;
    hash = (hash ^ (hash >> 12)) * 0x297a2d39u;
    return hash >> 31;
}

// Moves the last frame one step along the field, in pixels, and mixes in a share of noise. The
// noise lasts for some frames, so that it leaves streaks.
extern "C" __global__ void advect(cudaTextureObject_t field, cudaTextureObject_t last,
                                  cudaSurfaceObject_t next, Size size, unsigned frame,
                                  float fresh) {
    Pixel pixel;
    if (!pixel.is_in(size)) return;
    float2 at = pixel.centre(size);
    float2 step = tex2D<float2>(field, at.x, at.y);
    float carried = tex2D<float4>(last, at.x - step.x / size.width, at.y - step.y / size.height).x;
    float added = noise(pixel.x / 2, pixel.y / 2, frame / 32);
    unsigned char grey = byte_of(carried + fresh * (added - carried));
    pixel.write(next, {grey, grey, grey, 255});
}
