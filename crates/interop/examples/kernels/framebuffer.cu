#include "pixel.cuh"

// Turns a disc in the middle, half as wide as the picture is high, into its negative. A thread may
// read the pixel that it then writes, but no other.
extern "C" __global__ void negative(cudaSurfaceObject_t picture, Size size) {
    Pixel pixel;
    int dx = pixel.x - size.width / 2;
    int dy = pixel.y - size.height / 2;
    int radius = size.height / 4;
    if (!pixel.is_in(size) || dx * dx + dy * dy > radius * radius) return;
    uchar4 seen = pixel.read(picture);
    pixel.write(picture, make_uchar4(255 - seen.x, 255 - seen.y, 255 - seen.z, seen.w));
}
