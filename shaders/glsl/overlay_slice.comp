// Blends one overlay into a slice, as far as the scan reaches.

uniform mat3 scan_voxel_from_pixel;
uniform ivec3 scan_dims;
uniform vec3 scan_slab_step;

#ifdef SLAB
float prominence(float value) {
    return strength_of(value);
}
#endif

// A fainter fill and a dashed outline tell a layer from the active one, even in the same colours.
float label_opacity(ivec2 pixel, vec3 at, uint label, float opacity) {
    ivec2 dash = (ivec2(tile_origin) + pixel) / ivec2(4, 5);
    bool is_on_dash = label_outline && (dash.x + dash.y) % 2 == 0 && is_on_outline(at, label);
    return is_on_dash ? 1.0 : label_fill * opacity;
}

void visit(ivec2 pixel) {
    vec3 at = under_pixel(voxel_from_pixel, pixel);
    vec3 in_scan = under_pixel(scan_voxel_from_pixel, pixel);
#ifdef SLAB
    ivec2 own = steps_in_grid(at, slab_step, dims);
    ivec2 scans = steps_in_grid(in_scan, scan_slab_step, scan_dims);
    SlabSample slab = slab_sample(at, ivec2(max(own.x, scans.x), min(own.y, scans.y)));
    float value = slab.level;
    vec4 texel = slab.texel;
#else
    if (!is_in_grid(at, dims) || !is_in_grid(in_scan, scan_dims)) return;
    float value = overlay_value(at);
    vec4 texel = texel_at(at);
#endif
    if (!shows(value)) return;
    vec4 colour = overlay_colour(value, texel);
#ifdef LABELS
    colour.a = label_opacity(pixel, at, uint(value), colour.a);
#endif
    imageStore(picture, pixel, mix(imageLoad(picture, pixel), vec4(colour.rgb, 1.0), colour.a));
}
