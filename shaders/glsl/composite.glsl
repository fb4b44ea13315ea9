// Front-to-back compositing.
//
// Strides close together form a layer, and cones are traced once for each layer. At a wall and
// beyond a hollow the ray starts afresh, as it does at a clip plane.

uniform float opaque_enough;

const int MAX_LAYERS = 4;
const float FAINTEST_HIT = 0.03;

#ifdef WALLS
const int MAX_STARTS = 64;
#else
const int MAX_STARTS = MAX_STRETCHES;
#endif

// Sums over a layer's strides, each weighted by its fraction of the pixel.
struct Layer {
    float weight;
    vec3 ambient;
    vec3 direct;
    float from_eye_mm;
    vec3 normal;
};

const Layer NO_LAYER = Layer(0.0, vec3(0.0), vec3(0.0), 0.0, vec3(0.0));

// Composites a surface behind what the ray has seen so far, in ambient, diffuse and specular light.
//
// Picking takes the surface that makes the ray half opaque. If none does it takes the first, unless
// one behind is far stronger, so that a brush never lands on the far side of a translucent skin.
void add_lit(inout Layer layer, inout RayResult result, Ray ray, Surface surface, vec3 light) {
    float weight = surface.opacity * (1.0 - result.colour.a);
    vec3 colour = with_difference(surface.colour, point_on(ray, surface.along_mm));
    float from_eye_mm = ray.entry_mm + surface.along_mm;
    layer.weight += weight;
    layer.ambient += weight * light.x * colour;
    layer.direct += weight * (light.y * colour + light.z);
    layer.from_eye_mm += weight * from_eye_mm;
    layer.normal += weight * surface.normal;
    float opacity_so_far = result.colour.a;
    if (opacity_so_far < 0.5 && (weight > 3.0 * opacity_so_far || opacity_so_far + weight >= 0.5)) {
        result.hit_mm = from_eye_mm;
        result.normal = surface.normal;
    }
    result.colour.a += weight;
}

void add_surface(inout Layer layer, inout RayResult result, Ray ray, Surface surface) {
    add_lit(layer, result, ray, surface, phong_terms(surface.normal, ray.towards_eye));
}

// Draws the face at a ray's origin like a slice. It has the texel and the labels of a point.
void add_face(inout Layer layer, inout RayResult result, Ray ray, vec4 texel, vec3 at) {
#ifdef SLICE_FACES
    float level = level_of(brightest(texel), at);
#ifdef FLOAT_SCAN
    if (level == MISSING) return;
    if (!is_finite(texel.r)) texel = texelFetch(scan, nearest_voxel(at), 0);
#endif
    Surface face = Surface(face_opacity(level), face_colour(texel, at, ray), 0.0, ray.entry_normal);
    float glow = FACE_GLOW * face.opacity * (1.0 - result.colour.a);
    result.colour.rgb += glow * with_difference(face.colour, ray.origin);
    add_lit(layer, result, ray, face, vec3(face_light(face.normal, ray.towards_eye), 0.0));
#endif
}

// Whether the latest stride is too far behind a layer to share its light.
bool starts_new_layer(March march, Ray ray, Layer layer) {
#ifdef CONES
    float reach_mm = 3.0 * light_cell_mm + 4.0 * march.step_mm;
    float from_eye_mm = ray.entry_mm + march.start_mm;
    return layer.weight > 0.05 && from_eye_mm > layer.from_eye_mm / layer.weight + reach_mm;
#else
    return false;
#endif
}

// Gives a finished layer the light that reaches it.
void light_layer(Layer layer, inout RayResult result, Ray ray, float jitter) {
    vec2 fractions = vec2(1.0);
#ifdef CONES
    if (layer.weight > 0.0) {
        vec3 facing = normalize(layer.normal + 1e-9 * ray.towards_eye);
        vec3 at = point_on(ray, layer.from_eye_mm / layer.weight - ray.entry_mm);
        fractions = incoming_light(at, facing, jitter);
    }
#endif
    result.colour.rgb += fractions.x * layer.ambient + fractions.y * layer.direct;
}

#ifdef WALLS

// How far a ray goes to get one voxel deeper behind a surface. One that grazes it stops short.
float mm_per_depth(Ray ray, vec3 normal) {
    return 1.0 / max(-dot(ray.direction, normal), 0.3 * length(ray.direction));
}

// How far along the ray the latest stride leaves empty space.
float subject_entry_mm(March march, Ray ray) {
    vec2 ends_mm = vec2(march.start_mm, march.ends_mm.w);
    for (int i = 3; i >= 0; i--) {
        if (is_empty(march.levels[i])) continue;
        ends_mm = vec2(i == 0 ? march.start_mm : march.ends_mm[max(i - 1, 0)], march.ends_mm[i]);
    }
    // Halving it makes up for a long step.
    float middle_mm = 0.5 * (ends_mm.x + ends_mm.y);
    return 0.5 * (middle_mm + (is_empty(linear_level(point_on(ray, middle_mm))) ? ends_mm.y : ends_mm.x));
}

// A brush spares what is hidden, so over a pit in a clipped face the hidden voxels would blend into
// a film. There the ray starts beyond their reach, and has no face.
Ray past_film(Ray ray) {
    vec3 normal = normalize(ray.entry_normal * inverse(voxel_from_eye));
    float reach = dot(abs(normal), vec3(1.0));
    float first = voxel_level(ray.origin - 0.5 * reach * normal);
    bool is_pit = is_empty(first) && voxel_level(ray.origin - (0.5 * reach + 1.0) * normal) == first;
    if (!ray.is_clipped || !is_pit || !may_hold_walls(ray.origin, 0.0)) return ray;
    ray.is_clipped = false;
    return shortened(ray, min((reach + SPLINE_REACH) * mm_per_depth(ray, normal), ray.length_mm));
}

// Draws a wall that a ray is about to meet, and returns the ray from where no cleared voxel is
// blended into its samples.
Ray pass_wall(inout Layer layer, inout RayResult result, Ray ray, float near_mm, Wall wall) {
    float voxel_mm = 1.0 / length(ray.direction);
    float depth_mm = mm_per_depth(ray, wall.normal);
    float height = dot(point_on(ray, near_mm) - wall.point, wall.normal);
    ray = shortened(ray, min(near_mm + height * depth_mm, ray.length_mm));
    ray.entry_normal = normalize(wall.normal * voxel_from_eye);

    vec3 on_wall = ray.origin - dot(ray.origin - wall.point, wall.normal) * wall.normal;
    vec4 texel = texel_behind(wall, on_wall);
    vec3 behind = on_wall - (0.6 + wall.fade) * wall.normal;
    if (!wall.is_bare) add_face(layer, result, ray, texel, behind);

    float blended = 0.5 + 0.5 * dot(abs(wall.normal), vec3(1.0));
    float thick_mm = (blended + SPLINE_REACH) * depth_mm;
    add_surface(layer, result, ray, even_surface(texel, thick_mm, behind, ray.entry_normal));
    // It must end up beyond where it found the wall, or it would find the wall again.
    float least_mm = max(-height * depth_mm, 0.0) + 0.5 * voxel_mm;
    return shortened(ray, min(max(thick_mm + wall.fade * depth_mm, least_mm), ray.length_mm));
}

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
        bool has_looked;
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
#ifdef WALLS
        if (wall.is_found && start < MAX_STARTS - 1) {
            ray = pass_wall(layer, result, ray, wall_mm, wall);
            ray.is_clipped = false;
        } else
#endif
        {
            ray = next_stretch(ray);
            if (ray.length_mm <= 0.0 || result.colour.a >= opaque_enough) break;
        }
    }

    if (result.colour.a < FAINTEST_HIT) result.hit_mm = HUGE;
    // What lies behind a ray that stopped early is taken to look like what it saw.
    if (result.colour.a >= opaque_enough) result.colour /= result.colour.a;
    return result;
}
