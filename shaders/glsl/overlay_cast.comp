// Casts the scan's rays again, through one overlay. `picture` holds the scan with no background.
//
// What lies behind the scan's surface shows through it, and fades with depth, much as in MRIcroGL.
// Each overlay has a pass of its own, and joins those before it by depth.

layout(binding = 1, rg32ui) uniform readonly uimage2D depths; // of the scan
layout(binding = 2, rgba16f) uniform image2D means; // of all overlays together
layout(binding = 3, rg32ui) uniform uimage2D gathered; // the colour and depth of earlier overlays
uniform bool is_first;
uniform bool is_last;
uniform bool scan_has_surface;
uniform float show_through;
uniform float fading_mm; // the depth by which most of the fading is over
uniform vec2 covering_mm; // the depths between which the scan comes to cover it

const float DEEPEST_SHARE = 0.35;

// The share of an overlay's surface that the scan in front of it lets through.
float visibility(ivec2 pixel, Ray ray, float hit_mm) {
    ivec2 middle = min(pixel * reduction + reduction / 2, imageSize(depths) - 1);
    float scan_mm = uintBitsToFloat(imageLoad(depths, middle).r);
    if (!scan_has_surface || scan_mm == HUGE) return 1.0;
    float depth_mm = hit_mm - scan_mm / ray.towards_eye.z;
    float cover = imageLoad(picture, middle).a * smoothstep(covering_mm.x, covering_mm.y, depth_mm);
    float faded = mix(DEEPEST_SHARE, 1.0, exp(-max(depth_mm, 0.0) / fading_mm));
    return mix(1.0, show_through * faded, cover);
}

// Where two surfaces all but coincide, as on a clipped face, the later overlay is on top.
RayResult with_earlier(ivec2 pixel, RayResult own) {
    uvec2 stored = imageLoad(gathered, pixel).rg;
    vec4 earlier = unpackUnorm4x8(stored.x);
    float earlier_mm = uintBitsToFloat(stored.y);
    vec4 colour = own.hit_mm <= earlier_mm + covering_mm.y
        ? own.colour + (1.0 - own.colour.a) * earlier
        : earlier + (1.0 - earlier.a) * own.colour;
    return RayResult(colour, min(own.hit_mm, earlier_mm), own.normal);
}

void visit(ivec2 pixel) {
    Ray ray = ray_of(pixel);
    RayResult result = RayResult(vec4(0.0), HUGE, vec3(0.0));
    if (ray.length_mm > 0.0) result = trace(ray, jitter_of(pixel));
    if (result.hit_mm != HUGE) result.colour *= visibility(pixel, ray, result.hit_mm);
    if (!is_first) result = with_earlier(pixel, result);

    if (!is_last) {
        uvec2 stored = uvec2(packUnorm4x8(result.colour), floatBitsToUint(result.hit_mm));
        imageStore(gathered, pixel, uvec4(stored, 0, 0));
    } else if (sample_index == 0) {
        imageStore(means, pixel, result.colour);
    } else {
        float share = 1.0 / (sample_index + 1.0);
        imageStore(means, pixel, mix(imageLoad(means, pixel), result.colour, share));
    }
}
