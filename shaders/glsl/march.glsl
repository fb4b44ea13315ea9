// Walks a ray in strides of four samples, which are fetched together.
// Skipping jumps whole strides, so it moves no sample.

layout(binding = 6) uniform usampler3D skip_field;

struct March {
    float step_mm;
    float jitter; // how much of the first stride lies before the ray's origin
    float next_stride; // the number of the next stride
    float occupied_until_mm;
    uint label; // at the last sample
    // The latest stride: the places and levels of its samples, and of the sample before them.
    float start_mm;
    float start_level;
    vec4 ends_mm;
    vec4 levels;
    uint entered_label;
    float entered_mm;
    bool may_meet_wall;
};

March begin_march(Ray ray, float jitter) {
    float step_mm = step_voxels / length(ray.direction);
    vec4 levels = vec4(linear_level(ray.origin));
    return March(step_mm, jitter, 0.0, 0.0, 0u, 0.0, 0.0, vec4(0.0), levels, 0u, 0.0, false);
}

float next_start_mm(March march) {
    return max((march.next_stride - march.jitter) * (4.0 * march.step_mm), 0.0);
}

// The first look at a sample. On a CPU the spline is too slow to use everywhere, so this is
// trilinear, and `advance` samples again in the strides that may show something.
float first_level_at(vec3 at) {
#ifdef SOFTWARE
    return linear_level(at);
#else
    return level_at(at);
#endif
}

// Jumps the strides that lie wholly in empty cells.
void skip(inout March march, Ray ray) {
#ifdef SKIPPING
    float along_mm = next_start_mm(march);
    if (along_mm < march.occupied_until_mm) return;
    do {
        ivec3 cell = cell_at(point_on(ray, along_mm));
        int reach = int(texelFetch(skip_field, cell, 0).r) - 1;
#ifdef SMOOTH
        reach -= 1; // the spline reads into the cells around
#endif
        float onwards_mm = along_mm * 1.000001 + 0.004 * march.step_mm;
        march.occupied_until_mm = max(cube_exit_mm(ray, cell, max(reach, 0)), onwards_mm);
        if (reach < 0) break;
        along_mm = march.occupied_until_mm;
    } while (along_mm < ray.length_mm);

    float resume = along_mm / (4.0 * march.step_mm) + march.jitter - 0.01;
    resume = along_mm < ray.length_mm ? floor(resume) : resume + 1.0;
    if (resume > march.next_stride) {
        march.next_stride = resume;
        march.levels.w = first_level_at(point_on(ray, min(next_start_mm(march), ray.length_mm)));
        march.label = 0u;
    }
#endif
}

// Whether the latest stride is fully transparent. Its range of levels is first widened at each end
// by `margin` times its width.
bool is_clear(March march, float margin) {
#ifdef DISCRETE
    return true;
#else
    vec2 low = min(march.levels.xy, march.levels.zw);
    vec2 high = max(march.levels.xy, march.levels.zw);
    vec2 range = vec2(min(low.x, low.y), max(high.x, high.y));
    range = vec2(min(range.x, march.start_level), max(range.y, march.start_level));
#ifdef FLOAT_SCAN
    if (range.y == MISSING) return true;
#endif
    if (margin > 0.0) range += vec2(-margin, margin) * min(range.y - range.x, 1e30);
    return is_within(range, clear_ranges[0]) || is_within(range, clear_ranges[1]);
#endif
}

// Whether the latest stride goes from empty space into the subject, so that it may meet a wall.
bool enters_subject(March march, Ray ray) {
#ifdef WALLS
    vec2 low = min(march.levels.xy, march.levels.zw);
    vec2 high = max(march.levels.xy, march.levels.zw);
    bool stays_empty = is_empty(min(low.x, low.y)) && is_empty(max(high.x, high.y));
    bool enters = is_empty(march.start_level) && !stays_empty;
    return enters && may_hold_walls(point_on(ray, march.ends_mm.y), 0.0);
#else
    return false;
#endif
}

// Samples the next stride that is not skipped, unless the ray ends first.
bool take_stride(inout March march, Ray ray) {
    skip(march, ray);
    march.start_mm = next_start_mm(march);
    if (march.start_mm >= ray.length_mm) return false;
    march.start_level = march.levels.w;
    vec4 ends_mm =
        (4.0 * (march.next_stride - march.jitter) + vec4(1.0, 2.0, 3.0, 4.0)) * march.step_mm;
    march.ends_mm = clamp(ends_mm, 0.0, ray.length_mm);
    march.next_stride++;
    march.entered_label = 0u;
    for (int i = 0; i < 4; i++) {
        vec3 at = point_on(ray, march.ends_mm[i]);
        march.levels[i] = first_level_at(at);
#if defined(LABELS) || defined(DISCRETE)
        uint label = visible_label(at);
        if (march.entered_label == 0u && label != march.label) {
            march.entered_label = label;
            march.entered_mm = march.ends_mm[i];
        }
        march.label = label;
#endif
    }
    march.may_meet_wall = enters_subject(march, ray);
    return true;
}

// Goes on to a stride that may hold something. A GPU is quickest taking one at a time, as threads
// that search wait for each other. Mesa's software renderer runs both sides of every `if`, so
// there the search needs a loop with no shading in it.
bool advance(inout March march, Ray ray) {
#ifndef SOFTWARE
    return take_stride(march, ray);
#else
#ifdef SMOOTH
    const float MARGIN = 0.3;
#else
    const float MARGIN = 0.0;
#endif
    do {
        if (!take_stride(march, ray)) return false;
    } while (march.entered_label == 0u && !march.may_meet_wall && is_clear(march, MARGIN));
#if defined(SMOOTH) && !defined(DISCRETE)
    for (int i = 0; i < 4; i++) march.levels[i] = level_at(point_on(ray, march.ends_mm[i]));
    // The start level is still the one that the last stride ended on, so no entry falls between.
    march.may_meet_wall = enters_subject(march, ray);
    march.start_level = level_at(point_on(ray, march.start_mm));
#endif
    return true;
#endif
}
