// Front-to-back compositing, of a transfer function or with ISO of a solid.
//
// A stride is shaded once, where its opacity is centred, which also places the hit between samples.
// Strides close together form a layer, and cones are traced once for each layer.

uniform float opaque_enough;
uniform vec3 iso_colour;

const int MAX_LAYERS = 4;
const float FAINTEST_HIT = 0.03;

// What one stride shows.
struct Surface {
    float opacity;
    vec3 colour;
    float along_mm;
    vec3 normal;
};

// Sums over a layer's strides, each weighted by its fraction of the pixel.
struct Layer {
    float weight;
    vec3 ambient;
    vec3 direct;
    float along_mm;
    vec3 normal;
};

// The normal that a gradient gives. A gradient weaker than `weak` is blended with the last normal.
vec3 normal_from(vec3 gradient, float weak, Ray ray, vec3 last) {
    float strength = length(gradient);
    if (strength < 1e-12) return last;
    vec3 normal = normalize(gradient / strength * voxel_from_eye);
    normal = faceforward(normal, -ray.towards_eye, normal);
    return normalize(mix(last, normal, min(strength / weak, 1.0)) + 1e-6 * ray.towards_eye);
}

// Composites the four samples of the latest stride into one surface.
Surface composite_stride(March march, vec3 normal) {
    Surface sum = Surface(0.0, vec3(0.0), 0.0, normal);
    float start_mm = march.start_mm;
    float before = march.start_level;
    for (int i = 0; i < 4; i++) {
        float level = march.levels[i];
#ifdef ISO
        float opacity = float(max(before, level) >= 0.0);
        float fraction = before >= 0.0 ? 0.0 : min(before / min(before - level, -1e-20), 1.0);
        vec3 colour = iso_colour;
#else
        vec4 extinction = mean_extinction(before, level);
        float opacity = 1.0 - exp(-extinction.a * (march.ends_mm[i] - start_mm));
        float fraction = 0.5;
        vec3 colour = min(extinction.rgb / max(extinction.a, 1e-20), 1.0);
#endif
        float weight = opacity * (1.0 - sum.opacity);
        sum.colour += weight * colour;
        sum.along_mm += weight * mix(start_mm, march.ends_mm[i], fraction);
        sum.opacity += weight;
        start_mm = march.ends_mm[i];
        before = level;
    }
    sum.colour /= max(sum.opacity, 1e-20);
    sum.along_mm /= max(sum.opacity, 1e-20);
    return sum;
}

// How opaque the scan is where the scan's edge or a plane cuts through it.
float cut_opacity(Ray ray, float level) {
#ifdef ISO
    return float(level >= 0.0);
#else
    if (level == MISSING) return 0.0;
    return 1.0 - exp(-6.0 * extinction_at(level).a / length(ray.direction));
#endif
}

Surface scan_surface(March march, Ray ray, float cut, vec3 last_normal) {
    Surface surface = composite_stride(march, last_normal);
    if (surface.opacity < 1e-4) return Surface(0.0, vec3(0.0), 0.0, last_normal);
    float voxel_mm = march.step_mm / step_voxels;
    vec3 at = point_on(ray, surface.along_mm);
#ifdef COLOUR_SCAN
    vec4 texel = textureLod(scan, texture_position(at), 0.0);
    surface.colour = texel.rgb * pow(max(brightest(texel), 1e-3), -0.7);
#endif
    surface.colour = with_label(surface.colour, point_on(ray, surface.along_mm + 0.75 * voxel_mm));
#ifdef ISO
    const float WEAK_GRADIENT = 1e-12;
#else
    const float WEAK_GRADIENT = 0.002 * TABLE_BINS;
#endif
    vec3 normal = normal_from(gradient_at(at), WEAK_GRADIENT, ray, last_normal);
    // On a cut face, shade with the plane's normal and not with the gradient behind it.
    float on_cut = cut * (1.0 - smoothstep(2.0, 8.0, surface.along_mm / voxel_mm));
    surface.normal = normalize(mix(normal, ray.entry_normal, on_cut));
    return surface;
}

#if defined(LABELS) || defined(DISCRETE)
// A label is drawn as a thin shell, at the place where the ray enters it.
Surface label_surface(March march, Ray ray) {
    float along_mm = max(march.entered_mm - 0.5 * march.step_mm, 0.0);
    vec3 gradient = label_gradient(point_on(ray, along_mm), march.entered_label);
    vec3 normal = normal_from(gradient, 0.1, ray, ray.towards_eye);
    vec4 style = style_of(march.entered_label);
    bool is_cut = march.entered_mm <= march.step_mm;
    return Surface(style.a, style.rgb, along_mm, is_cut ? ray.entry_normal : normal);
}
#endif

// Lights a surface and composites it behind what the ray has seen so far.
//
// Picking takes the surface that makes the ray half opaque. If none does it takes the first, unless
// one behind is far stronger, so that a brush never lands on the far side of a translucent skin.
void add_surface(inout Layer layer, inout RayResult result, Ray ray, Surface surface) {
    float weight = surface.opacity * (1.0 - result.colour.a);
    vec3 colour = with_difference(surface.colour, point_on(ray, surface.along_mm));
    vec3 light = weight * phong_terms(surface.normal, ray.towards_eye);
    layer.weight += weight;
    layer.ambient += light.x * colour;
    layer.direct += light.y * colour + light.z;
    layer.along_mm += weight * surface.along_mm;
    layer.normal += weight * surface.normal;
    float opacity_so_far = result.colour.a;
    if (opacity_so_far < 0.5 && (weight > 3.0 * opacity_so_far || opacity_so_far + weight >= 0.5)) {
        result.hit_mm = surface.along_mm;
        result.normal = surface.normal;
    }
    result.colour.a += weight;
}

// Whether the latest stride is too far behind a layer to share its light.
bool starts_new_layer(March march, Layer layer) {
#ifdef CONES
    float reach_mm = 3.0 * light_cell_mm + 4.0 * march.step_mm;
    return layer.weight > 0.05 && march.start_mm > layer.along_mm / layer.weight + reach_mm;
#else
    return false;
#endif
}

RayResult trace(Ray ray, float jitter) {
    March march = begin_march(ray, jitter);
    float cut = cut_opacity(ray, march.levels.w);
    vec3 normal = ray.entry_normal;
    RayResult result = RayResult(vec4(0.0), -1.0, normal);
    bool is_pending = false; // whether the latest stride is left over for the next layer
    int layers = 0;
    do {
        Layer layer = Layer(0.0, vec3(0.0), vec3(0.0), 0.0, vec3(0.0));
        layers++;
        while (result.colour.a < opaque_enough && (is_pending || advance(march, ray))) {
            bool clear = is_clear(march, 0.0);
            if (clear && march.entered_label == 0u) continue;
            is_pending = layers < MAX_LAYERS && starts_new_layer(march, layer);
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
        vec2 fractions = vec2(1.0);
#ifdef CONES
        if (layer.weight > 0.0) {
            vec3 facing = normalize(layer.normal + 1e-9 * ray.towards_eye);
            vec3 at = point_on(ray, layer.along_mm / layer.weight);
            fractions = incoming_light(at, facing, jitter);
        }
#endif
        result.colour.rgb += fractions.x * layer.ambient + fractions.y * layer.direct;
    } while (is_pending);

    if (result.colour.a < FAINTEST_HIT) result.hit_mm = -1.0;
    // What lies behind a ray that stopped early is taken to look like what it saw.
    if (result.colour.a >= opaque_enough) result.colour /= result.colour.a;
    return result;
}
