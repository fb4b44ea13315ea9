// Thick slabs: the samples at whole steps to either side of a slice, made into one.

#ifdef SLAB

uniform vec3 slab_step; // in voxels
uniform int slab_reach; // the steps to each side
uniform bool takes_mean;

// The measure that a slab takes the maximum of, unless it takes the mean.
float prominence(float level);

struct SlabSample {
    float level; // MISSING if the slab holds no finite voxel
    vec4 texel;
};

// The first and the last of the slab's steps from a point that lie in a grid.
ivec2 steps_in_grid(vec3 at, vec3 step, ivec3 size) {
    vec2 span = vec2(-slab_reach, slab_reach);
    for (int axis = 0; axis < 3; axis++) {
        float rate = abs(step[axis]) < 1e-12 ? 1e-12 : step[axis];
        vec2 faces = (vec2(-0.5, size[axis] - 0.5) - at[axis]) / rate;
        span = vec2(max(span.x, min(faces.x, faces.y)), min(span.y, max(faces.x, faces.y)));
    }
    return span.x > span.y ? ivec2(1, 0) : ivec2(ceil(span.x), floor(span.y));
}

SlabSample slab_sample(vec3 centre, ivec2 steps) {
    SlabSample best = SlabSample(MISSING, vec4(0.0));
    SlabSample sum = SlabSample(0.0, vec4(0.0));
    float count = 0.0;
    for (int step = steps.x; step <= steps.y; step++) {
        vec3 at = centre + step * slab_step;
        vec4 texel = texel_at(at);
        float level = level_of(brightest(texel), at);
        if (level == MISSING) continue;
        if (count == 0.0 || prominence(level) > prominence(best.level)) {
            best = SlabSample(level, texel);
        }
        sum.level += level;
        sum.texel += texel;
        count++;
    }
    if (!takes_mean || count == 0.0) return best;
    return SlabSample(sum.level / count, sum.texel / count);
}

#endif
