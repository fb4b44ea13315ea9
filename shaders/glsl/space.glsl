// The part of space that is shown, and the cells that it is cut into.

// The scan's faces, the crop box and the clip plane. Each gives millimetres into the hidden side.
uniform vec4 planes[13];
uniform int plane_count;

ivec3 cell_at(vec3 at) {
    return ivec3((at + 1.0) / CELL_EDGE);
}
