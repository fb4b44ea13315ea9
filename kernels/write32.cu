// Writes a scan of 32-bit texels. Each is a module of its own, so the driver compiles only what is used.
#include "edit.cuh"

WRITE_KERNELS(4, false)
