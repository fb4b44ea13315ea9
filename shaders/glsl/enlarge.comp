// Spreads a draft of reduced resolution over the picture.

layout(binding = 5) uniform sampler2D reduced;
uniform int reduction;

void visit(ivec2 pixel) {
    vec2 size = vec2(textureSize(reduced, 0));
    vec2 position = min((vec2(pixel) + 0.5) / reduction, ceil(size / reduction - 0.01) - 0.5);
    imageStore(picture, pixel, textureLod(reduced, position / size, 0.0));
}
