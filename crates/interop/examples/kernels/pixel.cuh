// What every example's kernel needs: one thread per pixel of an RGBA8 image.
#pragma once

struct Size {
    unsigned width, height;
};

struct Pixel {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned y = blockIdx.y * blockDim.y + threadIdx.y;

    __device__ bool is_in(Size size) const { return x < size.width && y < size.height; }

    // The pixel's centre, from 0 to 1, as texture objects want it.
    __device__ float2 centre(Size size) const {
        return {(x + 0.5f) / size.width, (y + 0.5f) / size.height};
    }

    // A surface counts x in bytes.
    __device__ uchar4 read(cudaSurfaceObject_t surface) const {
        return surf2Dread<uchar4>(surface, x * 4, y);
    }

    __device__ void write(cudaSurfaceObject_t surface, uchar4 colour) const {
        surf2Dwrite(colour, surface, x * 4, y);
    }
};

__device__ inline unsigned char byte_of(float share) {
    return __float2uint_rn(__saturatef(share) * 255.0f);
}
