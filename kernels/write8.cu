// Writes a scan of 8-bit texels. Each is a module of its own, so the driver compiles only what is used.
#include "edit.cuh"

WRITE_KERNELS(1, false)
