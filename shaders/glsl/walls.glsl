// Finds the walls that cuts have left, from the voxels. Vectors are in voxel coordinates.
//
// A cut gives its voxels one exact value, and the first voxel that it keeps is as bright as those
// behind. Skin fades in over a voxel or two. So does the wall of a soft brush, which is known only
// by lying where the subject once was.

// The smooth surface that the voxels of a cut lie behind.
struct Wall {
    bool is_found;
    vec3 point;
    vec3 normal; // into the cleared space
    float cleared; // the level there
    float fade; // the depth over which a soft brush has dimmed the tissue
};

#ifdef WALLS

layout(binding = 9) uniform sampler3D body;

const int PROBE_SAMPLES = 8;
const float PROBE_STEP = 0.7;
const int NEAR_PROBES = 4;
const float NEAR_RADIUS = 1.6;
const float FAR_RADIUS = 4.5;
const int FAR_PROBES = 8;
const int DEEPEST_FADE = 14;

float voxel_level(vec3 at) {
    float sampled = brightest(texelFetch(scan, nearest_voxel(at), 0));
#ifdef FLOAT_SCAN
    if (!is_finite(sampled)) return MISSING;
#endif
    return sampled * level_from_sample.x + level_from_sample.y;
}

// Two directions across a surface, and its normal.
mat3 frame_around(vec3 normal) {
    vec3 across = normalize(cross(normal, abs(normal.y) < 0.9 ? vec3(0, 1, 0) : vec3(1, 0, 0)));
    return mat3(across, cross(normal, across), normal);
}

// What probes have met. Each is a short line that runs into a surface.
struct Survey {
    // The equations of the least-squares plane through the places where they met it.
    mat3 products;
    vec3 heights;
    float squared_heights;
    float met; // how many met a surface
    float steps; // how many of those met a step
    float soft_tissue_steps;
    float fades; // how many met a voxel far dimmer than those behind
};

const Survey NO_PROBES = Survey(mat3(0.0), vec3(0.0), 0.0, 0.0, 0.0, 0.0, 0.0);

// Sends a ring of probes into the surface around a point.
Survey probe_ring(vec3 centre, mat3 frame, float radius, int count, float cleared, float jitter) {
    Survey survey = NO_PROBES;
    for (int probe = 0; probe < count; probe++) {
        float angle = 6.2832 * (probe + jitter) / count;
        vec3 place = vec3(radius * cos(angle), radius * sin(angle), 1.0);
        vec3 start = centre + frame * vec3(place.xy, 0.0);
        // The probes' samples are staggered, so that their rounding errors cancel.
        float lowest = fract(jitter + 0.382 * probe) - 0.5 * PROBE_SAMPLES;
        int top = -1;
        float first = cleared;
        for (int i = 0; i < PROBE_SAMPLES; i++) {
            float level = voxel_level(start + (lowest + i) * PROBE_STEP * frame[2]);
            top = level != cleared ? i : top;
            first = level != cleared ? level : first;
        }
        float height = (lowest + top + 0.5) * PROBE_STEP;
        float behind = substance(voxel_level(start + (height - 2.0) * frame[2]));
        float rise = behind - substance(first);
        bool has_met = top >= 0 && top < PROBE_SAMPLES - 1;
        bool is_level = rise < 0.3 * min(behind, contrast_levels) + 0.05 * contrast_levels;
        bool is_step = has_met && is_level && !is_empty(first);
        survey.met += float(has_met);
        survey.steps += float(is_step);
        survey.soft_tissue_steps += float(is_step && first < dense_level);
        survey.fades += float(has_met && rise > 0.4 * behind);
        // Skin beside a cut must not bend its wall.
        float weight = is_step ? 1.0 : has_met ? 0.05 : 0.0;
        survey.products += weight * outerProduct(place, place);
        survey.heights += weight * height * place;
        survey.squared_heights += weight * height * height;
    }
    return survey;
}

// The slopes and the height of the plane through what was met. With too few probes it is level.
vec3 fitted_plane(Survey survey) {
    float weight = max(survey.products[2][2], 1e-3);
    return inverse(survey.products + weight * mat3(0.1, 0, 0, 0, 0.1, 0, 0, 0, 0.01)) * survey.heights;
}

// Whether what was met is within the voxels' own roughness of a plane.
bool is_flat(Survey survey, vec3 plane) {
    float misfit = survey.squared_heights - dot(plane, survey.heights);
    return misfit < 0.2 * survey.products[2][2];
}

// How far behind a soft wall the tissue has its own brightness: where it stops growing.
float fade_depth(vec3 point, mat3 frame, int deepest) {
    float before = 0.0;
    float last_rise = 0.0;
    float steepest = 0.0;
    for (int depth = 1; depth <= deepest; depth++) {
        float sum = 0.0;
        for (int side = 0; side < 4; side++) {
            vec3 beside = frame[side & 1] * (side < 2 ? NEAR_RADIUS : -NEAR_RADIUS);
            sum += substance(linear_level(point + beside - depth * frame[2]));
        }
        float rise = sum - before;
        float enough = 0.4 * steepest;
        if (rise < enough) return depth - 1.5 + (last_rise - enough) / (last_rise - rise);
        steepest = max(steepest, rise);
        last_rise = rise;
        before = sum;
    }
    return float(deepest);
}

// The wall at a point where empty space ends, if there is one. Loops of no turns stand for `if`,
// as Mesa's software renderer skips nothing else.
Wall wall_near(vec3 point, float jitter) {
    vec3 gradient = vec3(0.0);
    for (int axis = 0; axis < 3; axis++) {
        vec3 offset = mat3(1.0)[axis];
        gradient[axis] =
            substance(linear_level(point + offset)) - substance(linear_level(point - offset));
    }
    mat3 frame = frame_around(-normalize(gradient / contrast_levels + 1e-9));

    // A soft brush leaves a faint tail in front of where empty space ends.
    bool was_body = textureLod(body, texture_position(point + 2.0 * frame[2]), 0.0).r > 0.95;
    float cleared = voxel_level(point + 2.5 * frame[2]);
    for (int i = 0; i < (was_body ? 4 : 0); i++) {
        if (voxel_level(point + frame[2]) == cleared) break;
        point += frame[2];
        cleared = voxel_level(point + 2.5 * frame[2]);
    }
    bool is_cleared = is_empty(cleared)
        && voxel_level(point + 1.5 * frame[2] + frame[0]) == cleared
        && voxel_level(point + 1.5 * frame[2] - frame[0]) == cleared;

    Survey near = probe_ring(point, frame, NEAR_RADIUS, is_cleared ? NEAR_PROBES : 0, cleared, jitter);
    vec3 plane = fitted_plane(near);
    point += plane.z * frame[2];
    frame = frame_around(normalize(frame * vec3(-plane.xy, 1.0)));

    bool may_be_wall = near.steps >= 2.0 || was_body && near.met >= 2.0;
    Survey far = probe_ring(point, frame, FAR_RADIUS, may_be_wall ? FAR_PROBES : 0, cleared, jitter);
    plane = fitted_plane(far);
    frame = frame_around(normalize(frame * vec3(-plane.xy, 1.0)));

    float met = near.met + far.met;
    float steps = near.steps + far.steps;
    float fades = near.fades + far.fades;
    bool is_hard = near.steps >= 2.0 && steps >= max(0.5 * met, 5.0);
    // A threshold leaves bone with steps too, but not flat.
    bool has_soft_tissue = near.soft_tissue_steps + far.soft_tissue_steps >= 2.0;
    is_hard = is_hard && (has_soft_tissue || far.met >= FAR_PROBES - 1 && is_flat(far, plane));
    bool is_soft = was_body && may_be_wall && fades >= 0.5 * met;
    float fade = fade_depth(point, frame, is_soft ? DEEPEST_FADE : 0);
    return Wall(is_hard || is_soft, point, frame[2], cleared, fade);
}

// The texel of the tissue just behind a point of a wall, from the voxels that were kept alone.
vec4 texel_behind(Wall wall, vec3 point) {
    vec3 at = point - (0.4 + wall.fade) * wall.normal;
    vec4 sum = vec4(0.0);
    float total = 1e-20;
    for (int i = 0; i < 8; i++) {
        vec3 corner = vec3(i & 1, (i >> 1) & 1, i >> 2);
        vec3 fraction = mix(1.0 - fract(at), fract(at), corner);
        vec4 texel = texelFetch(scan, nearest_voxel(floor(at) + corner), 0);
        float level = voxel_level(floor(at) + corner);
        float weight = fraction.x * fraction.y * fraction.z * (level == wall.cleared ? 1e-4 : 1.0);
        sum += level == MISSING ? vec4(0.0) : weight * texel;
        total += level == MISSING ? 0.0 : weight;
    }
    return sum / total;
}

#endif
