// The ray through a pixel. Eye space is in millimetres: x right, y up, z towards the eye.

uniform mat3 voxel_from_eye;
uniform vec3 eye_voxel;
uniform vec2 picture_centre;
uniform float pixel_span; // millimetres if orthographic, otherwise the tangent of the angle
uniform bool orthographic;
uniform float step_voxels;
uniform int sample_index;

#ifdef HOLLOWS
const int MAX_STRETCHES = 3;
#else
const int MAX_STRETCHES = 1;
#endif

// One stretch of a ray: from where it enters what is shown, to a hollow or to where it leaves.
struct Ray {
    vec3 origin;
    vec3 direction; // voxels per millimetre
    float length_mm; // not positive for a miss
    float entry_mm; // from the eye to the origin
    vec3 towards_eye;
    vec3 entry_normal;
    bool is_clipped; // whether it enters by a plane or a hollow's wall, not by the scan's own face
    float remaining_mm; // from the origin to the end of the last stretch
};

// What a ray sees: premultiplied colour, and the surface that picking returns.
struct RayResult {
    vec4 colour;
    float hit_mm; // from the eye; HUGE for none
    vec3 normal;
};

vec3 point_on(Ray ray, float along_mm) {
    return ray.origin + along_mm * ray.direction;
}

#ifdef HOLLOWS
// Where a ray enters and leaves a hollow, and the wall that it leaves by.
vec2 span_in_hollow(Ray ray, int hollow, out vec3 last_wall) {
    vec2 span = vec2(-1e30, 1e30);
    last_wall = vec3(0.0);
    for (int i = 0; i < HOLLOW_WALLS; i++) {
        vec4 wall = hollow_walls[hollow * HOLLOW_WALLS + i];
        float inside = dot(wall, vec4(ray.origin, 1.0));
        float rate = dot(wall.xyz, ray.direction);
        if (abs(rate) < 1e-7) {
            if (inside < 0.0) span.x = 1e30;
        } else if (rate > 0.0) {
            span.x = max(span.x, -inside / rate);
        } else if (-inside / rate < span.y) {
            span.y = -inside / rate;
            last_wall = wall.xyz;
        }
    }
    return span;
}
#endif

// A stretch that starts further along.
Ray shortened(Ray ray, float by_mm) {
    ray.origin = point_on(ray, by_mm);
    ray.entry_mm += by_mm;
    ray.length_mm -= by_mm;
    ray.remaining_mm -= by_mm;
    return ray;
}

// The first stretch from a ray's origin on.
Ray first_stretch(Ray ray) {
    ray.length_mm = ray.remaining_mm;
#ifdef HOLLOWS
    // Rounding must not bring a ray back into the hollow that it has left.
    float slack_mm = 0.01 / length(ray.direction);
    // Leaving one hollow may lead into the other, so there are two rounds.
    for (int turn = 0; turn < 2 * hollow_count; turn++) {
        vec3 wall;
        vec2 span = span_in_hollow(ray, turn % hollow_count, wall);
        if (span.x >= span.y || span.y <= slack_mm) continue;
        if (span.x > slack_mm) {
            ray.length_mm = min(ray.length_mm, span.x);
        } else {
            ray = shortened(ray, min(span.y, ray.remaining_mm));
            ray.length_mm = ray.remaining_mm;
            ray.entry_normal = normalize(wall * voxel_from_eye + 1e-20);
            ray.is_clipped = true;
        }
    }
#endif
    return ray;
}

// The stretch after this one, which has no length if there is none.
Ray next_stretch(Ray ray) {
    return first_stretch(shortened(ray, ray.length_mm));
}

Ray ray_through(vec2 pixel) {
    vec2 across = (pixel - picture_centre) * vec2(pixel_span, -pixel_span);
    vec3 forward = orthographic ? vec3(0.0, 0.0, -1.0) : normalize(vec3(across, -1.0));
    vec3 origin = eye_voxel + voxel_from_eye * vec3(orthographic ? across : vec2(0.0), 0.0);
    vec3 direction = voxel_from_eye * forward;

    float entry = orthographic ? -1e30 : 0.0;
    float leave = 1e30;
    vec3 face = vec3(0.0);
    bool is_clipped = false;
    for (int i = 0; i < plane_count; i++) {
        float outside = dot(planes[i], vec4(origin, 1.0));
        float rate = dot(planes[i].xyz, direction);
        if (abs(rate) < 1e-7) {
            if (outside > 0.0) leave = -1e30;
        } else if (rate > 0.0) {
            leave = min(leave, -outside / rate);
        } else if (-outside / rate > entry) {
            // A box that lies on the scan's own face clips nothing.
            is_clipped = i >= SCAN_FACES && (is_clipped || outside + rate * entry > 1e-3);
            entry = -outside / rate;
            face = planes[i].xyz;
        }
    }
    vec3 normal = face == vec3(0.0) ? -forward : normalize(face * voxel_from_eye);
    // The length is capped at the scan's diagonal, so that a ray ends even where rounding has
    // spoilt an extreme camera or grid.
    float length_mm = min(leave - entry, length(vec3(dims)) / length(direction));
    origin += entry * direction;
    Ray whole = Ray(origin, direction, length_mm, entry, -forward, normal, is_clipped, length_mm);
    return first_stretch(whole);
}

// How far along a ray it leaves the cube that extends `reach` cells around `cell`.
float cube_exit_mm(Ray ray, ivec3 cell, int reach) {
    vec3 centre = (vec3(cell) + 0.5) * CELL_EDGE - 1.0;
    vec3 speed = max(abs(ray.direction), 1e-20);
    vec3 ahead = mix(centre - ray.origin, ray.origin - centre, lessThan(ray.direction, vec3(0.0)));
    vec3 leave = (ahead + (reach + 0.5) * CELL_EDGE + 0.002) / speed;
    return min(leave.x, min(leave.y, leave.z));
}
