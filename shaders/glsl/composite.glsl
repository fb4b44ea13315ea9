// Front-to-back compositing.
//
// At a wall and beyond a hollow the ray starts afresh, as it does at a clip plane. The loops are
// left by `break` alone: returning from them took a GPU up to a quarter longer.

uniform float opaque_enough;

const int MAX_LAYERS = 4;
const float FAINTEST_HIT = 0.03;

#ifdef WALLS
const int MAX_STARTS = 64;
#else
const int MAX_STARTS = MAX_STRETCHES;
#endif

// Composites a stretch from its origin. If it meets a wall, it stops and returns that, and how far
// along it is. `layer` may hold the face that it starts at.
Wall composite_to_wall(
    inout Layer layer, inout RayResult result, inout uint label, out float wall_mm,
    Ray ray, float jitter
) {
    March march = begin_march(ray, jitter);
    march.label = label;
    float cut = cut_opacity(ray, march.levels.w);
    vec3 normal = ray.entry_normal;
    Wall wall = Wall(false, vec3(0.0), vec3(0.0), 0.0, 0.0, false);
    wall_mm = 0.0;
    bool is_pending = false; // whether the latest stride has still to be composited
    int layers = 0;
    do {
        layers++;
        bool has_looked; // whether it looked for a wall and found none
        do {
            while (result.colour.a < opaque_enough && (is_pending || advance(march, ray))) {
                is_pending = false;
#ifdef WALLS
                if (march.may_meet_wall) break;
#endif
                bool clear = is_clear(march, 0.0);
                if (clear && march.entered_label == 0u) continue;
                is_pending = layers < MAX_LAYERS && starts_new_layer(march, ray, layer);
                if (is_pending) break;
                if (!clear) {
                    Surface surface = scan_surface(march, ray, cut, normal);
                    normal = surface.normal;
                    add_surface(layer, result, ray, surface);
                }
#if defined(LABELS) || defined(DISCRETE)
                if (march.entered_label != 0u) {
                    add_surface(layer, result, ray, label_surface(march, ray));
                }
#endif
            }
            has_looked = false;
#ifdef WALLS
            if (march.may_meet_wall) {
                march.may_meet_wall = false;
                wall_mm = subject_entry_mm(march, ray);
                wall = wall_near(point_on(ray, wall_mm));
                has_looked = !wall.is_found;
                is_pending = has_looked;
            }
#endif
        } while (has_looked);
        light_layer(layer, result, ray, jitter);
        layer = NO_LAYER;
    } while (is_pending);
    // A label's shell is drawn once. One in the stride that met the wall has not been drawn yet.
    label = wall.is_found && march.entered_label == 0u ? march.label : 0u;
    return wall;
}

RayResult trace(Ray ray, float jitter) {
    RayResult result = RayResult(vec4(0.0), HUGE, ray.entry_normal);
    Layer layer = NO_LAYER;
    uint label = 0u;
    for (int start = 0; start < MAX_STARTS; start++) {
#ifdef WALLS
        ray = past_film(ray);
#endif
        if (ray.is_clipped) {
            vec4 texel = textureLod(scan, texture_position(ray.origin), 0.0);
            add_face(layer, result, ray, texel, point_on(ray, 0.01 / length(ray.direction)));
        }
        float wall_mm;
        Wall wall = composite_to_wall(layer, result, label, wall_mm, ray, jitter);
        if (wall.is_found && start < MAX_STARTS - 1) {
#ifdef WALLS
            ray = pass_wall(layer, result, ray, wall_mm, wall);
            ray.is_clipped = false;
#endif
        } else {
            ray = next_stretch(ray);
            if (ray.length_mm <= 0.0 || result.colour.a >= opaque_enough) break;
        }
    }

    if (result.colour.a < FAINTEST_HIT) result.hit_mm = HUGE;
    // What lies behind a ray that stopped early is taken to look like what it saw.
    if (result.colour.a >= opaque_enough) result.colour /= result.colour.a;
    return result;
}
