// Casts one ray for each pixel: a draft, which also writes depth, or one sample of the refinement.

layout(binding = 1, rg32ui) uniform writeonly uimage2D depths;
layout(binding = 2, rgba16f) uniform image2D means;

void store_draft(ivec2 pixel, vec4 colour, Ray ray, RayResult result) {
    float depth_mm = result.hit_mm == HUGE ? HUGE : result.hit_mm * ray.towards_eye.z;
    uvec4 depth = uvec4(floatBitsToUint(depth_mm), packSnorm4x8(vec4(result.normal, 0.0)), 0, 0);
    if (reduction == 1) {
        imageStore(picture, pixel, colour);
        imageStore(depths, pixel, depth);
        return;
    }
    imageStore(means, pixel, colour);
    for (int i = 0; i < reduction * reduction; i++) {
        imageStore(depths, pixel * reduction + ivec2(i % reduction, i / reduction), depth);
    }
}

// The draft fades into the mean of the samples, so that the noise of the first few never shows.
void store_sample(ivec2 pixel, vec4 colour) {
    float taken = sample_index + 1.0;
    vec4 mean = sample_index == 0 ? colour : mix(imageLoad(means, pixel), colour, 1.0 / taken);
    imageStore(means, pixel, mean);
    imageStore(picture, pixel, mix(imageLoad(picture, pixel), mean, taken / sample_count));
}

void visit(ivec2 pixel) {
    Ray ray = ray_of(pixel);
    RayResult result = RayResult(vec4(0.0), HUGE, vec3(0.0));
    if (ray.length_mm > 0.0) result = trace(ray, jitter_of(pixel));
    vec4 colour = min(result.colour, result.colour.a) + (1.0 - result.colour.a) * background;
    if (sample_count == 0) {
        store_draft(pixel, colour, ray, result);
    } else {
        store_sample(pixel, colour);
    }
}
