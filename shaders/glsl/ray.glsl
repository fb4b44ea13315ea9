// The ray through a pixel. Eye space is in millimetres: x right, y up, z towards the eye.

uniform mat3 voxel_from_eye;
uniform vec3 eye_voxel;
uniform vec2 picture_centre;
uniform float pixel_span; // millimetres if orthographic, otherwise the tangent of the angle
uniform bool orthographic;
uniform float step_voxels;
uniform int sample_index;

struct Ray {
    vec3 origin; // where it enters what is shown
    vec3 direction; // voxels per millimetre
    float length_mm; // not positive for a miss
    float entry_mm; // from the eye to the origin
    vec3 towards_eye;
    vec3 entry_normal;
};

// What a ray sees: premultiplied colour, and the surface that picking returns.
struct RayResult {
    vec4 colour;
    float hit_mm; // from the ray's origin; negative for none
    vec3 normal;
};

vec3 point_on(Ray ray, float along_mm) {
    return ray.origin + along_mm * ray.direction;
}

Ray ray_through(vec2 pixel) {
    vec2 across = (pixel - picture_centre) * vec2(pixel_span, -pixel_span);
    vec3 forward = orthographic ? vec3(0.0, 0.0, -1.0) : normalize(vec3(across, -1.0));
    vec3 origin = eye_voxel + voxel_from_eye * vec3(orthographic ? across : vec2(0.0), 0.0);
    vec3 direction = voxel_from_eye * forward;

    float entry = orthographic ? -1e30 : 0.0;
    float leave = 1e30;
    vec3 face = vec3(0.0);
    for (int i = 0; i < plane_count; i++) {
        float outside = dot(planes[i], vec4(origin, 1.0));
        float rate = dot(planes[i].xyz, direction);
        if (abs(rate) < 1e-7) {
            if (outside > 0.0) leave = -1e30;
        } else if (rate > 0.0) {
            leave = min(leave, -outside / rate);
        } else if (-outside / rate > entry) {
            entry = -outside / rate;
            face = planes[i].xyz;
        }
    }
    vec3 normal = face == vec3(0.0) ? -forward : normalize(face * voxel_from_eye);
    // The length is capped at the scan's diagonal, so that a ray ends even where rounding has
    // spoilt an extreme camera or grid.
    float length_mm = min(leave - entry, length(vec3(dims)) / length(direction));
    return Ray(origin + entry * direction, direction, length_mm, entry, -forward, normal);
}

// How far along a ray it leaves the cube that extends `reach` cells around `cell`.
float cube_exit_mm(Ray ray, ivec3 cell, int reach) {
    vec3 centre = (vec3(cell) + 0.5) * CELL_EDGE - 1.0;
    vec3 speed = max(abs(ray.direction), 1e-20);
    vec3 ahead = mix(centre - ray.origin, ray.origin - centre, lessThan(ray.direction, vec3(0.0)));
    vec3 leave = (ahead + (reach + 0.5) * CELL_EDGE + 0.002) / speed;
    return min(leave.x, min(leave.y, leave.z));
}
