// Locates the surface between cleared voxels and kept ones with probes: short lines that cross it.
// Vectors are in voxel coordinates. A frame holds two directions across a surface, and its normal.

#ifdef WALLS

const int PROBE_SAMPLES = 8;
const float PROBE_STEP = 0.7;

// How many probes met what.
struct Votes {
    float met; // any voxel that was kept
    float filled; // a kept voxel that is not empty
    float steps; // a step: a filled voxel that is as bright as those behind it, as a cut leaves it
    float solid_steps; // a step that is not as faint as lung, or as bone in MR
    float bone_steps; // a step that is bone in CT
    float fades; // a kept voxel that is far dimmer than those behind it
};

struct Survey {
    Votes votes;
    // The equations of the least-squares plane through the places where probes met the surface.
    mat3 products;
    vec3 heights;
    float squared_heights;
};

const Votes NO_VOTES = Votes(0.0, 0.0, 0.0, 0.0, 0.0, 0.0);

float voxel_level(vec3 at) {
    float sampled = brightest(texelFetch(scan, nearest_voxel(at), 0));
#ifdef FLOAT_SCAN
    if (!is_finite(sampled)) return MISSING;
#endif
    return sampled * level_from_sample.x + level_from_sample.y;
}

mat3 frame_around(vec3 normal) {
    vec3 across = normalize(cross(normal, abs(normal.y) < 0.9 ? vec3(0, 1, 0) : vec3(1, 0, 0)));
    return mat3(across, cross(normal, across), normal);
}

// Whether the first voxel that was kept is as a cut would leave it, given one a little behind.
bool is_step(float first, float behind) {
    float rise = substance(behind) - substance(first);
    if (first < solid_levels.x) return !is_empty(first) && abs(rise) < 0.15 * contrast_levels;
    float most = 0.3 * min(substance(behind), contrast_levels) + 0.05 * contrast_levels;
    return !is_empty(first) && rise < most;
}

// Sends a ring of probes into the surface. Each of a pixel's rays turns the ring a little.
Survey probe_ring(vec3 centre, mat3 frame, float radius, int count, float cleared) {
    Survey survey = Survey(NO_VOTES, mat3(0.0), vec3(0.0), 0.0);
    float turn = fract(0.3 + 0.618 * sample_index);
    for (int probe = 0; probe < count; probe++) {
        float angle = 6.2832 * (probe + turn) / count;
        vec3 place = vec3(radius * cos(angle), radius * sin(angle), 1.0);
        vec3 start = centre + frame * vec3(place.xy, 0.0);
        // The probes' samples are staggered, so that their rounding errors cancel.
        float lowest = fract(turn + 0.382 * probe) - 0.5 * PROBE_SAMPLES;
        int top = -1;
        float first = cleared;
        for (int i = 0; i < PROBE_SAMPLES; i++) {
            float level = voxel_level(start + (lowest + i) * PROBE_STEP * frame[2]);
            top = level != cleared ? i : top;
            first = level != cleared ? level : first;
        }
        float height = (lowest + top + 0.5) * PROBE_STEP;
        float behind = voxel_level(start + (height - 2.0) * frame[2]);
        bool has_met = top >= 0 && top < PROBE_SAMPLES - 1;
        bool has_met_step = has_met && is_step(first, behind);
        bool is_solid = first >= solid_levels.x && substance(first) > 0.2 * contrast_levels;
        survey.votes.met += float(has_met);
        survey.votes.filled += float(has_met && !is_empty(first));
        survey.votes.steps += float(has_met_step);
        survey.votes.solid_steps += float(has_met_step && is_solid);
        survey.votes.bone_steps += float(has_met_step && first >= solid_levels.y);
        survey.votes.fades += float(has_met && substance(first) < 0.4 * substance(behind));
        // Skin beside a cut must not bend its wall.
        float weight = has_met_step ? 1.0 : has_met ? 0.05 : 0.0;
        survey.products += weight * outerProduct(place, place);
        survey.heights += weight * height * place;
        survey.squared_heights += weight * height * height;
    }
    return survey;
}

// The slopes and the height of the plane through what was met. With too few probes it is level.
vec3 fitted_plane(Survey survey) {
    mat3 damping = max(survey.products[2][2], 1e-3) * mat3(0.1, 0, 0, 0, 0.1, 0, 0, 0, 0.01);
    return inverse(survey.products + damping) * survey.heights;
}

// Whether what was met is no further from a plane than the steps of voxels explain.
bool is_flat(Survey survey, vec3 plane) {
    float explained = dot(plane, 2.0 * survey.heights - survey.products * plane);
    return survey.squared_heights - explained < 0.25 * survey.products[2][2];
}

#endif
