// The rays of a pixel: one for a draft, and one for each sample of the refinement.

uniform int reduction; // each ray of a draft stands for this many pixels along each axis
uniform int sample_count; // 0 for a draft
uniform vec2 sample_offset;

// Interleaved gradient noise (Jimenez, 2014), which depends on nothing but the pixel.
float noise(vec2 pixel) {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))));
}

Ray ray_of(ivec2 pixel) {
    return ray_through(tile_origin + (vec2(pixel) + 0.5) * reduction + sample_offset);
}

// The rays of a pixel start at offsets that are spread evenly over a stride, and also over a
// single step.
float jitter_of(ivec2 pixel) {
    float count = max(sample_count, 1);
    float offset = sample_index * (1.0 + 1.0 / count) / count;
    return fract(noise(tile_origin + vec2(pixel)) + offset);
}
