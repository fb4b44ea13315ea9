// Grow from seeds. crates/edit/src/segment/grow says what these passes are for.
#include "seeds_cells.cuh"
#include "seeds_race.cuh"
#include "seeds_voxels.cuh"
#include "seeds_weigh.cuh"
