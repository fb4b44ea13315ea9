// The part of space that is shown, and the cells that it is cut into.

#ifdef OVERLAY
const int SCAN_FACES = 12; // its own, and those of the scan that it lies over
#else
const int SCAN_FACES = 6;
#endif
const int HOLLOW_WALLS = 6;

// Those faces, the crop box and the clip plane. Each gives millimetres into the hidden side.
uniform vec4 planes[SCAN_FACES + 7];
uniform int plane_count;

// The inverted box and the cut-out, which each hide what is on the hidden side of all their walls.
uniform vec4 hollow_walls[2 * HOLLOW_WALLS];
uniform int hollow_count;

ivec3 cell_at(vec3 at) {
    return ivec3((at + 1.0) / CELL_EDGE);
}
