// Shading, and cone-traced occlusion and shadows (after Crassin et al., "Interactive Indirect
// Illumination Using Voxel Cone Tracing", 2011). Vectors are in eye space.

layout(binding = 7) uniform sampler3D blockers;
uniform bool shading;
uniform vec4 phong; // ambient, diffuse, specular, shininess
uniform vec3 towards_light;
uniform bool occlusion;
uniform bool shadows;
uniform float light_cell_mm;

// The ambient, diffuse and specular light on a surface, before anything blocks it.
vec3 phong_terms(vec3 normal, vec3 towards_eye) {
    if (!shading) return vec3(0.5, 0.5, 0.0);
    float facing = max(dot(normal, towards_eye), 0.0);
    float lit = max(dot(normal, towards_light) + 0.15, 0.0) / 1.15;
    float mirrored = max(dot(normal, normalize(towards_light + 1.001 * towards_eye)), 1e-6);
    return phong.xyz * vec3(0.5 + 0.5 * facing, lit, pow(mirrored, phong.w));
}

#ifdef CONES

// A step of one blocker cell along a direction, in texture coordinates.
vec3 cell_step(vec3 direction) {
    return voxel_from_eye * direction * light_cell_mm * texture_per_voxel;
}

float blocker_opacity(vec3 position, float level) {
    if (position != clamp(position, 0.0, 1.0)) return 0.0;
    return textureLod(blockers, position, level).r;
}

// The fraction of the hemisphere above a surface that is not blocked, from five cones.
float ambient_visibility(vec3 surface, vec3 normal) {
    vec3 tangent = normalize(cross(normal, abs(normal.y) < 0.999 ? vec3(0, 1, 0) : vec3(1, 0, 0)));
    vec3 up = cell_step(normal);
    mat2x3 around = mat2x3(cell_step(tangent), cell_step(cross(normal, tangent)));
    float open = 0.0;
    for (int cone = 0; cone < 5; cone++) {
        float angle = 1.2566 * (cone + 0.618 * sample_index);
        vec3 axis = 0.68 * up + 0.73 * (around * vec2(cos(angle), sin(angle)));
        float clear = 1.0;
        for (int level = 0; level < BLOCKER_LEVELS; level++) {
            vec3 position = surface + 0.4 * up + axis * 1.7 * float(1 << level);
            clear *= 1.0 - blocker_opacity(position, level);
        }
        open += clear;
    }
    return open / 5.0;
}

// The fraction of the direct light that arrives, from one cone towards the light.
float light_visibility(vec3 surface, vec3 normal, float jitter) {
    vec3 start = surface + 1.3 * cell_step(normal);
    vec3 axis = cell_step(towards_light);
    float depth = 0.0;
    for (float along = 1.0 + jitter; depth < 3.0;) {
        vec3 position = start + along * axis;
        if (position != clamp(position, -0.05, 1.05) || along > 300.0) break;
        float width = max(1.0, 0.14 * along);
        depth += blocker_opacity(position, log2(width)) * sqrt(width);
        along += 1.5 * width;
    }
    return max(exp(-depth) - exp(-3.0), 0.0) / (1.0 - exp(-3.0));
}

// The fractions of ambient and of direct light that reach a surface.
vec2 incoming_light(vec3 at, vec3 normal, float jitter) {
    vec3 surface = texture_position(at);
    float sky = occlusion ? min(1.08 * ambient_visibility(surface, normal), 1.0) : 1.0;
    float sun = shadows ? light_visibility(surface, normal, jitter) : 1.0;
    // Some light always arrives, as if it had bounced, so that hollows and shadows are not black.
    return vec2(mix(0.25, 1.0, sky), mix(0.25, 1.0, sun) * mix(0.55, 1.0, sky));
}

#endif
