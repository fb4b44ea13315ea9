// Layers: surfaces that lie close together along a ray, and share one tracing of cones.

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

// Draws the face at a ray's origin like a slice, with this texel and the labels at the point `at`.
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
