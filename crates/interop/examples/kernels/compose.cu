#include "pixel.cuh"

// Stretches each layer over the picture and blends it over those before it.
extern "C" __global__ void compose(const cudaTextureObject_t* layers, unsigned count,
                                   cudaSurfaceObject_t picture, Size size) {
    Pixel pixel;
    if (!pixel.is_in(size)) return;
    float2 at = pixel.centre(size);
    float3 sum = {};
    for (unsigned index = 0; index < count; index++) {
        float4 layer = tex2D<float4>(layers[index], at.x, at.y);
        sum.x += layer.w * (layer.x - sum.x);
        sum.y += layer.w * (layer.y - sum.y);
        sum.z += layer.w * (layer.z - sum.z);
    }
    pixel.write(picture, {byte_of(sum.x), byte_of(sum.y), byte_of(sum.z), 255});
}
