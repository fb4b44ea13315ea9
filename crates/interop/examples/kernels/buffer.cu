#include "pixel.cuh"

extern "C" __global__ void fill(uchar4* pixels, Size size, unsigned frame) {
    Pixel pixel;
    if (!pixel.is_in(size)) return;
    pixels[pixel.y * size.width + pixel.x] =
        make_uchar4(pixel.x + frame, pixel.y, pixel.x ^ pixel.y, 255);
}
