#version 430 core

layout(location = 0) in vec3 world_mm;
uniform mat4 eye_from_world;
uniform mat4 clip_from_world;
out vec3 eye_mm;

void main() {
    eye_mm = (eye_from_world * vec4(world_mm, 1.0)).xyz;
    gl_Position = clip_from_world * vec4(world_mm, 1.0);
}
