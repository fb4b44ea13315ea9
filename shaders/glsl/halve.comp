// Makes one level of the blockers from the finer one.

layout(binding = 1, r8) uniform readonly image3D finer;
layout(binding = 0, r8) uniform writeonly image3D coarser;

void visit(ivec3 cell) {
    float sum = 0.0;
    for (int i = 0; i < 8; i++) {
        sum += imageLoad(finer, 2 * cell + ivec3(i & 1, (i >> 1) & 1, i >> 2)).r;
    }
    imageStore(coarser, cell, vec4(sum / 8.0));
}
