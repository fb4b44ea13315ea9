// Finds walls, the surfaces that cuts have left, from the voxels alone. Vectors are in voxel
// coordinates.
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
    bool is_bare; // whether it cuts through nothing but bone, which then keeps its own colour
};

#ifdef WALLS

// The scan as it was opened, coarsely: 1 in the subject, and a half in the space beside walls.
layout(binding = 9) uniform sampler3D body;

const vec3 RING_RADII = vec3(1.6, 4.2, 8.0);
const int LONGEST_TAIL = 4;
const int DEEPEST_FADE = 14;

// How far behind a soft wall the tissue has its own brightness: where it stops growing.
float fade_depth(vec3 point, mat3 frame, int deepest) {
    float before = 0.0;
    float last_rise = 0.0;
    float steepest = 0.0;
    for (int depth = 1; depth <= deepest; depth++) {
        float sum = 0.0;
        for (int side = 0; side < 4; side++) {
            vec3 beside = frame[side & 1] * (side < 2 ? RING_RADII[0] : -RING_RADII[0]);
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

// The way out of the subject, roughly: voxels' steps and the tissue's own pattern both turn it.
vec3 rough_normal(vec3 point) {
    vec3 gradient = vec3(0.0);
    for (int axis = 0; axis < 3; axis++) {
        vec3 offset = mat3(1.3 + SPLINE_REACH)[axis];
        gradient[axis] =
            substance(linear_level(point + offset)) - substance(linear_level(point - offset));
    }
    return -normalize(gradient / contrast_levels + 1e-9);
}

// Whether there is tissue right behind a point. Where there is not, a wall ends and skin begins.
bool is_full(vec3 point, vec3 normal) {
    float deeper = substance(linear_level(point - 2.5 * normal));
    return substance(linear_level(point - normal)) > max(0.55 * deeper, 0.2 * contrast_levels);
}

// Whether there is nothing but bone behind a surface, near and far, as a threshold leaves it.
bool is_bare_bone(vec3 point, mat3 frame, int samples) {
    for (int i = 0; i < samples; i++) {
        vec3 offset = vec3((1.0 + 0.5 * i) * vec2(cos(2.4 * i), sin(2.4 * i)), -1.0 - i % 3);
        float level = voxel_level(point + frame * offset);
        if (!is_empty(level) && level < solid_levels.y) return false;
    }
    return samples > 0;
}

// Surveys the surface of cleared space in widening rings, each from what the last one found.
Wall surveyed(vec3 point, mat3 frame, float cleared, bool is_cleared, bool was_body) {
    Votes near = NO_VOTES;
    bool is_hard = false;
    bool is_soft = false;
    bool is_plane = false;
    bool is_bone = false;
    float bend = 0.0; // the height of a ring over the point, by its squared radius
    int rings = is_cleared ? 3 : 0;
    for (int ring = 0; ring < rings; ring++) {
        float radius = RING_RADII[ring];
        int count = ring == 0 ? 4 : 8;
        vec3 centre = point + bend * radius * radius * frame[2];
        Survey survey = probe_ring(centre, frame, radius, count, cleared);
        Votes votes = survey.votes;
        vec3 plane = fitted_plane(survey);
        bool is_even = votes.met >= count - 1 && is_flat(survey, plane);
        if (ring == 0) point += plane.z * frame[2];
        if (ring == 1) bend = is_even ? plane.z / (radius * radius) : 0.0;
        if (ring < 2 || is_even) frame = frame_around(normalize(frame * vec3(-plane.xy, 1.0)));

        if (ring == 0) {
            near = votes;
            // Skin begins with voxels that are all but empty.
            if (!was_body && near.steps < 1.0 && near.filled < 3.0) rings = 0;
        } else if (ring == 1) {
            float met = near.met + votes.met;
            float steps = near.steps + votes.steps;
            float solid_steps = near.solid_steps + votes.solid_steps;
            bool is_abrupt = near.steps >= 1.0 && steps >= max(0.5 * met, 4.0);
            is_soft = was_body && met >= 6.0 && near.fades + votes.fades >= 0.5 * met;
            bool is_filled = near.filled + votes.filled >= 11.0;
            bool cuts_bright_tissue = is_abrupt && solid_steps >= 3.0 && is_full(point, frame[2]);
            bool cuts_mixed_tissue = is_filled && solid_steps >= 2.0;
            bool cuts_dark_tissue = is_filled && is_even && steps >= 9.0;
            // Inside the subject's old outline there is no skin, so weak evidence is enough.
            bool has_any_sign = solid_steps >= 1.0 || is_abrupt && is_filled;
            is_hard = cuts_bright_tissue || cuts_mixed_tissue || cuts_dark_tissue
                || was_body && !is_soft && has_any_sign;
            is_bone = near.bone_steps + votes.bone_steps >= max(solid_steps, 1.0);
            if (!is_even || is_soft && steps < 1.0) rings = 0;
        } else {
            // Where dark tissue lies over bright, a wall is known by the wall around it.
            is_hard = is_hard || is_even && votes.solid_steps >= 4.0 && abs(plane.z) < 1.2;
            is_plane = is_even && abs(plane.z + bend * radius * radius) < 0.4;
        }
    }
    float fade = fade_depth(point, frame, is_soft && !is_hard ? DEEPEST_FADE : 0);
    bool is_bare = is_bare_bone(point, frame, is_hard && is_bone ? 24 : 0);
    // Thresholded bone is abrupt all over, so only a flat surface in it counts as a wall.
    bool is_found = is_bare ? is_plane : is_hard || is_soft;
    return Wall(is_found, point, frame[2], cleared, fade, is_bare);
}

// The wall at a point where empty space ends, if there is one.
Wall wall_near(vec3 point) {
    mat3 frame = frame_around(rough_normal(point));
    vec3 outwards = frame[2];
    // What faced open space when the scan was opened is skin, whatever that space has been set to.
    vec3 beyond = texture_position(point + outwards) + outwards / textureSize(body, 0);
    bool may_be_cut = textureLod(body, beyond, 0.0).r > 0.25;

    // A soft brush leaves a faint tail in front of where empty space ends.
    float cleared = voxel_level(point + 2.5 * outwards);
    for (int i = 0; i < (may_be_cut ? LONGEST_TAIL : 0); i++) {
        if (!is_empty(cleared) || voxel_level(point + outwards) == cleared) break;
        point += outwards;
        cleared = voxel_level(point + 2.5 * outwards);
    }
    bool was_body = textureLod(body, texture_position(point + 2.0 * outwards), 0.0).r > 0.9;
    bool is_left_cleared = voxel_level(point + 2.0 * outwards + frame[0]) == cleared;
    bool is_right_cleared = voxel_level(point + 2.0 * outwards - frame[0]) == cleared;
    bool is_constant = is_left_cleared && is_right_cleared
        || was_body && (is_left_cleared || is_right_cleared);
    bool is_cleared = may_be_cut && is_constant && is_empty(cleared);
    return surveyed(point, frame, cleared, is_cleared, was_body);
}

// The texel of the tissue just behind a point of a wall, from the voxels that were kept alone.
vec4 texel_behind(Wall wall, vec3 point) {
    vec4 sum = vec4(0.0);
    float total = 1e-20;
    // Where the voxels lie far back from the smooth wall, a deeper sample makes up for them.
    for (int i = 0; i < 16; i++) {
        if (i == 8 && total > 0.1) break;
        vec3 at = point - (0.2 + wall.fade + (i >> 3)) * wall.normal;
        vec3 corner = vec3(i & 1, (i >> 1) & 1, (i >> 2) & 1);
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
