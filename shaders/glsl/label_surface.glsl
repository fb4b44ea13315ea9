// The surfaces of labels in 3D. What gets smoothed is a label's coverage, never its number.

#if defined(LABELS) || defined(DISCRETE)

ivec3 corner_of(int index) {
    return ivec3(index & 1, (index >> 1) & 1, index >> 2);
}

// The visible label at a position, or 0.
uint visible_label(vec3 at) {
    uint label = label_of(nearest_voxel(at));
#ifdef SMOOTH
    // Of the eight voxels around, the label with most of the trilinear weight rounds off corners.
    uint around[8];
    float weights[8];
    bool mixed = false;
    for (int i = 0; i < 8; i++) {
        around[i] = label_of(ivec3(floor(at)) + corner_of(i));
        vec3 fraction = mix(1.0 - fract(at), fract(at), vec3(corner_of(i)));
        weights[i] = fraction.x * fraction.y * fraction.z;
        mixed = mixed || around[i] != label;
    }
    if (mixed) {
        float most = 0.0;
        for (int i = 0; i < 8; i++) {
            float coverage = 0.0;
            for (int j = 0; j < 8; j++) coverage += around[j] == around[i] ? weights[j] : 0.0;
            if (coverage > most) {
                most = coverage;
                label = around[i];
            }
        }
    }
#endif
    return label != 0u && style_of(label).a > 0.0 ? label : 0u;
}

// The gradient of one label's coverage, blurred enough to smooth over the steps between voxels.
vec3 label_gradient(vec3 at, uint label) {
#ifdef SMOOTH
    const int REACH = 3;
#else
    const int REACH = 2;
#endif
    ivec3 first = ivec3(floor(at)) + 1 - REACH;
    vec3 gradient = vec3(0.0);
    // With no label there are no rows, which also keeps the compiler from unrolling them.
    for (int row = 0; row < (label == 0u ? 0 : 4 * REACH * REACH); row++) {
        for (int x = 0; x < 2 * REACH; x++) {
            ivec3 voxel = first + ivec3(x, row % (2 * REACH), row / (2 * REACH));
            vec3 offset = (vec3(voxel) - at) / REACH;
            float falloff = max(1.0 - dot(offset, offset), 0.0);
            gradient += offset * falloff * falloff * (label_of(voxel) == label ? 1.0 : -1.0);
        }
    }
    return gradient;
}

#endif

// A label that lies just under the scan's surface shows as a tint.
vec3 with_label(vec3 colour, vec3 at) {
#ifdef LABELS
    vec4 style = style_at(at);
    colour = mix(colour, style.rgb, style.a);
#endif
    return colour;
}

vec3 with_difference(vec3 colour, vec3 at) {
#ifdef DIFFERENCE
    // A carved surface lies between voxels that were changed and voxels that were not.
    vec3 position = texture_position(at);
    float change = textureLod(scan, position, 0.0).r - textureLod(opened_scan, position, 0.0).r;
    bool differs = abs(change) > 0.0 || differs_from_opened(nearest_voxel(at));
#ifdef LABEL_DIFFERENCE
    // So does the surface that erasing has left of a label.
    for (int i = 0; i < 8; i++) {
        ivec3 voxel = clamp(ivec3(floor(at)) + corner_of(i), ivec3(0), dims - 1);
        differs = differs || label_differs_from_opened(voxel);
    }
#endif
    if (differs) {
        colour = mix(colour, DIFFERENCE_COLOUR, 0.7);
    }
#endif
    return colour;
}
