// Converts a frame to NV12, with the integers of crates/video/src/nv12.rs.

// One thread for each 2x2 block of pixels, which shares one pair of chroma bytes.
extern "C" __global__ void nv12(cudaTextureObject_t frame, unsigned char* planes, unsigned width,
                                unsigned height) {
    unsigned left = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
    unsigned top = 2 * (blockIdx.y * blockDim.y + threadIdx.y);
    if (left >= width || top >= height) return;
    int3 sum = {};
    for (unsigned y = top; y < top + 2; y++) {
        for (unsigned x = left; x < left + 2; x++) {
            float4 colour = tex2D<float4>(frame, (x + 0.5f) / width, (y + 0.5f) / height);
            int r = __float2int_rn(colour.x * 255);
            int g = __float2int_rn(colour.y * 255);
            int b = __float2int_rn(colour.z * 255);
            planes[y * width + x] = 16 + ((11966 * r + 40254 * g + 4064 * b + (1 << 15)) >> 16);
            sum = {sum.x + r, sum.y + g, sum.z + b};
        }
    }
    unsigned char* chroma = planes + (height + top / 2) * width + left;
    chroma[0] = 128 + ((-6596 * sum.x - 22188 * sum.y + 28784 * sum.z + (1 << 17)) >> 18);
    chroma[1] = 128 + ((28784 * sum.x - 26145 * sum.y - 2639 * sum.z + (1 << 17)) >> 18);
}
