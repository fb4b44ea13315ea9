// Reads what rays have stored, which in a reduced draft fills only a corner of its texture.

layout(binding = 5) uniform sampler2D reduced;
uniform int reduction;

vec4 enlarged(ivec2 pixel) {
    vec2 size = vec2(textureSize(reduced, 0));
    vec2 position = min((vec2(pixel) + 0.5) / reduction, ceil(size / reduction - 0.01) - 0.5);
    return textureLod(reduced, position / size, 0.0);
}
