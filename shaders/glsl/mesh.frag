#version 430 core

in vec3 eye_mm;
uniform vec3 colour;
out vec4 pixel;
const vec3 LAMP = normalize(vec3(-0.4, 0.5, 0.8));

void main() {
    vec3 normal = normalize(cross(normalize(dFdx(eye_mm)), normalize(dFdy(eye_mm))));
    float light = 0.18 + 0.55 * max(dot(normal, LAMP), 0.0) + 0.27 * abs(normal.z);
    pixel = vec4(colour * light, 1.0);
}
