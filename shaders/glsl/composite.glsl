// Front-to-back compositing, of a transfer function or with ISO of a solid.
//
// A ray advances in strides of four samples, fetched together. A stride whose levels are all clear
// costs nothing more. Any other is shaded once, where its opacity is centred, which also places the
// hit between samples. Skipping jumps whole strides, so it moves no sample. Strides close together
// form a layer, and cones are traced once for each layer.

layout(binding = 6) uniform usampler3D skip_field;
uniform float opaque_enough;
uniform vec3 iso_colour;

const int MAX_LAYERS = 4;
const float FAINTEST_HIT = 0.03;

// What one stride, or one layer, adds to a pixel. All but `weight` are sums weighted by it.
struct Stride {
    vec3 colour;
    float along_mm;
    float weight;
};

struct Layer {
    vec3 ambient;
    vec3 direct;
    vec3 normal;
    float along_mm;
    float weight;
};

// How far beyond `along_mm` the ray is sure to meet nothing, and where to ask again.
vec2 skip(Ray ray, float along_mm) {
    while (along_mm < ray.length_mm) {
        ivec3 cell = cell_at(point_on(ray, along_mm));
        int reach = int(texelFetch(skip_field, cell, 0).r) - 1;
#ifdef SMOOTH
        reach -= 1; // the spline reads into the cells around
#endif
        float leave = max(leaves_cells(ray, cell, max(reach, 0)), along_mm * 1.000001 + 1e-9);
        if (reach < 0) return vec2(along_mm, leave);
        along_mm = leave;
    }
    return vec2(along_mm);
}

bool is_clear(float before, vec4 levels) {
    vec2 low = min(levels.xy, levels.zw);
    vec2 high = max(levels.xy, levels.zw);
    vec2 range = vec2(min(before, min(low.x, low.y)), max(before, max(high.x, high.y)));
#ifdef FLOAT_SCAN
    if (range.y == MISSING) return true;
#endif
    return is_within(range, clear_ranges[0]) || is_within(range, clear_ranges[1]);
}

// The scan's part of a stride. `ends` and `levels` are those of its four samples.
Stride scan_stride(float start, vec4 ends, float before, vec4 levels) {
    Stride sum = Stride(vec3(0.0), 0.0, 0.0);
#ifndef ISO
    vec4 below_before = matter_below(before);
#endif
    for (int i = 0; i < 4; i++) {
#ifdef ISO
        float opacity = float(max(before, levels[i]) >= 0.0);
        float share = before >= 0.0 ? 0.0 : before / min(before - levels[i], -1e-20);
        vec3 colour = iso_colour;
#else
        vec4 below = matter_below(levels[i]);
        vec4 matter = matter_between(before, levels[i], below_before, below);
        float opacity = 1.0 - exp(-matter.a * (ends[i] - start));
        float share = 0.5;
        vec3 colour = min(matter.rgb / max(matter.a, 1e-20), 1.0);
        below_before = below;
#endif
        float weight = opacity * (1.0 - sum.weight);
        sum.colour += weight * colour;
        sum.along_mm += weight * mix(start, ends[i], min(share, 1.0));
        sum.weight += weight;
        start = ends[i];
        before = levels[i];
    }
    return sum;
}

// The normal that a gradient gives. Where it is too weak to trust, the last normal carries on.
vec3 normal_from(vec3 gradient, float weak, Ray ray, vec3 last) {
    float strength = length(gradient);
    if (strength < 1e-12) return last;
    vec3 normal = normalize(gradient / strength * voxel_from_eye);
    normal = faceforward(normal, -ray.towards_eye, normal);
    return normalize(mix(last, normal, min(strength / weak, 1.0)) + 1e-6 * ray.towards_eye);
}

void add(inout Layer layer, Ray ray, float weight, vec3 colour, float along_mm, vec3 normal) {
    vec3 light = weight * light_on(normal, ray.towards_eye);
    layer.ambient += light.x * colour;
    layer.direct += light.y * colour + light.z;
    layer.normal += weight * normal;
    layer.along_mm += weight * along_mm;
    layer.weight += weight;
}

// Picking takes the stride that makes the ray half opaque or, if none does, the strongest.
void offer_hit(inout Sight sight, inout float strongest, float weight, float along_mm, vec3 normal) {
    if (sight.colour.a < 0.5 && (weight > strongest || sight.colour.a + weight >= 0.5)) {
        strongest = weight;
        sight.hit_mm = along_mm;
        sight.normal = normal;
    }
    sight.colour.a += weight;
}

Sight trace(Ray ray, float jitter) {
    float voxel_mm = inversesqrt(dot(ray.direction, ray.direction));
    float step_mm = step_voxels * voxel_mm;
    float stride_mm = 4.0 * step_mm;
    float before = level_at(ray.origin);
    float ask_again_mm = 0.0;
    uint label_before = 0u;

    // Where the scan's edge or a plane cuts through matter, the cut is the surface.
#ifdef ISO
    float cut = float(before >= 0.0);
    float weak = 1e-12;
#else
    float cut = before == MISSING ? 0.0 : 1.0 - exp(-6.0 * voxel_mm * matter_at(before).a);
    float weak = 0.002 * TABLE_BINS;
#endif
    vec3 normal = ray.entry_normal;

    Sight sight = Sight(vec4(0.0), -1.0, normal);
    float strongest = 0.0;
    float stride = 0.0;
    for (int layers = 1; layers <= MAX_LAYERS; layers++) {
        Layer layer = Layer(vec3(0.0), vec3(0.0), vec3(0.0), 0.0, 0.0);
        for (; sight.colour.a < opaque_enough; stride++) {
            float start = max((stride - jitter) * stride_mm, 0.0);
#ifdef SKIPPING
            if (start >= ask_again_mm) {
                vec2 clear = skip(ray, start);
                float resume = floor((clear.x - 0.01 * voxel_mm) / stride_mm + jitter);
                ask_again_mm = clear.y;
                if (resume > stride) {
                    stride = resume;
                    start = (stride - jitter) * stride_mm;
                    before = level_at(point_on(ray, min(start, ray.length_mm)));
                    label_before = 0u;
                }
            }
#endif
            if (start >= ray.length_mm) break;
#ifdef CONES
            if (layers < MAX_LAYERS && layer.weight > 0.05
                && start > layer.along_mm / layer.weight + 3.0 * light_cell_mm + stride_mm) break;
#endif
            vec4 ends = (stride - jitter) * stride_mm + vec4(1.0, 2.0, 3.0, 4.0) * step_mm;
            ends = clamp(ends, 0.0, ray.length_mm);

#ifndef DISCRETE
            vec4 levels;
            for (int i = 0; i < 4; i++) levels[i] = level_at(point_on(ray, ends[i]));

            Stride found = Stride(vec3(0.0), 0.0, 0.0);
            if (!is_clear(before, levels)) found = scan_stride(start, ends, before, levels);
            before = levels.w;
            if (found.weight > 1e-4) {
                float along_mm = found.along_mm / found.weight;
                vec3 at = point_on(ray, along_mm);
                vec3 colour = found.colour / found.weight;
#ifdef COLOUR_SCAN
                vec4 texel = textureLod(scan, texture_position(at), 0.0);
                colour = texel.rgb * pow(max(brightest(texel), 1e-3), -0.7);
#endif
                colour = with_label(colour, point_on(ray, along_mm + 0.75 * voxel_mm));
                colour = with_difference(colour, at);
                normal = normal_from(gradient_at(at), weak, ray, normal);
                float on_cut = cut * (1.0 - smoothstep(2.0, 8.0, along_mm / voxel_mm));
                normal = normalize(mix(normal, ray.entry_normal, on_cut));
                float weight = found.weight * (1.0 - sight.colour.a);
                add(layer, ray, weight, colour, along_mm, normal);
                offer_hit(sight, strongest, weight, along_mm, normal);
            }
#endif

#if defined(LABELS) || defined(DISCRETE)
            // A label is a skin that the ray passes as it enters.
            uint entered = 0u;
            float entered_mm = 0.0;
            for (int i = 0; i < 4; i++) {
                uint label = visible_label(point_on(ray, ends[i]));
                if (entered == 0u && label != label_before) {
                    entered = label;
                    entered_mm = ends[i];
                }
                label_before = label;
            }
            if (entered != 0u) {
                float along_mm = max(entered_mm - 0.5 * step_mm, 0.0);
                vec3 gradient = label_gradient(point_on(ray, along_mm), entered);
                normal = normal_from(gradient, 0.02, ray, ray.towards_eye);
                if (entered_mm <= step_mm) normal = ray.entry_normal;
                vec4 style = style_of(entered);
                float weight = style.a * (1.0 - sight.colour.a);
                vec3 at = point_on(ray, along_mm);
                add(layer, ray, weight, with_difference(style.rgb, at), along_mm, normal);
                offer_hit(sight, strongest, weight, along_mm, normal);
            }
#endif
        }
        if (layer.weight == 0.0) break;
        vec2 shares = vec2(1.0);
#ifdef CONES
        vec3 facing = normalize(layer.normal + 1e-9 * ray.towards_eye);
        shares = reaching(point_on(ray, layer.along_mm / layer.weight), facing, jitter);
#endif
        sight.colour.rgb += shares.x * layer.ambient + shares.y * layer.direct;
    }
    if (sight.colour.a < FAINTEST_HIT) sight.hit_mm = -1.0;
    // What lies behind a ray that stopped early is taken to look like what it saw.
    if (sight.colour.a >= opaque_enough) sight.colour /= sight.colour.a;
    return sight;
}
