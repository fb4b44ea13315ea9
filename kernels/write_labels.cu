// Writes the label layer. Each is a module of its own, so the driver compiles only what is used.
#include "edit.cuh"

WRITE_KERNELS(2, true)
