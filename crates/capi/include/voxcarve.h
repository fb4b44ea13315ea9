// Voxcarve: undoable edits on an OpenGL 3D texture or a plain array, with CUDA or on the CPU.
//
// A function that returns a status leaves a message for voxcarve_last_error when it fails.
// Pointers must be valid for what they are said to hold. NULL is refused, except for `changes` and
// where a function allows it. Text is UTF-8, and messages may be reworded in any version.
// An editor is for one thread at a time. If it has a texture, that texture's context must be
// current for every call, and GL's bindings are left as they were. Voxels run x fastest.
// Later versions add functions and enum values, but never change a struct.

#ifndef VOXCARVE_H
#define VOXCARVE_H

// Generated from crates/capi/src by `cargo test -p voxcarve-capi`.

#include <stddef.h>
#include <stdint.h>

// The version of this header.
#define VOXCARVE_VERSION_MAJOR 0
#define VOXCARVE_VERSION_MINOR 1
#define VOXCARVE_VERSION_PATCH 0

// How a call ended. Take any status but OK for a failure, since later versions may add causes.
enum VoxcarveStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It worked.
  VOXCARVE_STATUS_OK = 0,
  // A pointer is NULL, or a number, a size or a box is out of range.
  VOXCARVE_STATUS_INVALID_ARGUMENT = 1,
  // The JSON is malformed, or the edit does not suit the volume.
  VOXCARVE_STATUS_INVALID_EDIT = 2,
  // The call does not suit the editor's state, such as an update with no begin.
  VOXCARVE_STATUS_WRONG_STATE = 3,
  // The texture's GL context is not current, or is too old.
  VOXCARVE_STATUS_NO_CONTEXT = 4,
  // The name is no texture; it may have been deleted.
  VOXCARVE_STATUS_NO_SUCH_TEXTURE = 5,
  // The texture is not a GL_TEXTURE_3D with storage.
  VOXCARVE_STATUS_WRONG_TARGET = 6,
  // The texture's format cannot be edited.
  VOXCARVE_STATUS_UNSUPPORTED_FORMAT = 7,
  // The texture was given another size or format. Destroy the editor and attach again.
  VOXCARVE_STATUS_TEXTURE_CHANGED = 8,
  // CUDA is needed, but there is no driver or GPU for it, or the editor runs on the CPU.
  VOXCARVE_STATUS_NO_CUDA = 9,
  // GL does not run on a GPU that CUDA can share with.
  VOXCARVE_STATUS_GL_ON_ANOTHER_GPU = 10,
  // The GPU's or the host's memory ran out. The voxels are as they were.
  VOXCARVE_STATUS_OUT_OF_MEMORY = 11,
  // The caller's kernel function returned an error. The voxels are as they were.
  VOXCARVE_STATUS_KERNEL_FAILED = 12,
  // GL or CUDA failed.
  VOXCARVE_STATUS_FAILED = 13,
  // A bug in this library. Only destroy the editor.
  VOXCARVE_STATUS_INTERNAL_ERROR = 14,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum VoxcarveStatus VoxcarveStatus;
#else
typedef uint32_t VoxcarveStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The type of a voxel.
enum VoxcarveVoxelType
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // `uint8_t`, as in GL_R8 and GL_R8UI.
  VOXCARVE_VOXEL_TYPE_UINT8 = 0,
  // `int8_t`, as in GL_R8_SNORM and GL_R8I.
  VOXCARVE_VOXEL_TYPE_INT8 = 1,
  // `uint16_t`, as in GL_R16 and GL_R16UI.
  VOXCARVE_VOXEL_TYPE_UINT16 = 2,
  // `int16_t`, as in GL_R16_SNORM and GL_R16I.
  VOXCARVE_VOXEL_TYPE_INT16 = 3,
  // `float`, as in GL_R32F.
  VOXCARVE_VOXEL_TYPE_FLOAT32 = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum VoxcarveVoxelType VoxcarveVoxelType;
#else
typedef uint32_t VoxcarveVoxelType;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where edits run. All give the same voxels.
enum VoxcarveBackend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // CUDA if it works, and otherwise the CPU.
  VOXCARVE_BACKEND_AUTO = 0,
  // The CPU.
  VOXCARVE_BACKEND_CPU = 1,
  // CUDA, or an error.
  VOXCARVE_BACKEND_CUDA = 2,
  // CUDA with no voxel upload, or an error.
  VOXCARVE_BACKEND_CUDA_SHARED = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum VoxcarveBackend VoxcarveBackend;
#else
typedef uint32_t VoxcarveBackend;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// One of an editor's arrays.
enum VoxcarveLayer
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The image.
  VOXCARVE_LAYER_SCAN = 0,
  // One `uint16_t` label for each voxel.
  VOXCARVE_LAYER_LABELS = 1,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum VoxcarveLayer VoxcarveLayer;
#else
typedef uint32_t VoxcarveLayer;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// An editor of one volume.
typedef struct VoxcarveEditor VoxcarveEditor;

// Where a volume lies in space, and how its stored values are scaled.
typedef struct VoxcarvePlacement {
  // The affine from voxel indices to millimetres, row after row.
  double world_from_voxel[16];
  // The values in edits are `slope * stored + intercept`, where `stored` is the voxel's integer
  // (not what a shader samples) or float.
  double slope;
  // The value of a stored 0.
  double intercept;
} VoxcarvePlacement;

// The voxels from `min` up to but not including `end`. It is empty if they are equal on an axis.
typedef struct VoxcarveBounds {
  // The first voxel.
  size_t min[3];
  // One past the last.
  size_t end[3];
} VoxcarveBounds;

// What a call wrote. The texture is up to date when the call returns.
typedef struct VoxcarveChanges {
  // The box around what was written in the scan.
  struct VoxcarveBounds scan;
  // The box around what was written in the labels.
  struct VoxcarveBounds labels;
  // The number of voxels that the step has changed.
  uint64_t changed;
} VoxcarveChanges;

// Queues a kernel on `stream`, a `cudaStream_t`, that works on `surface`, a `cudaSurfaceObject_t`
// whose x is in bytes. Both are valid during this call alone, with the GPU's primary context
// current. It returns 0 if it succeeds, and must not throw or call this library.
typedef int (*VoxcarveKernelFunction)(uint64_t surface, void *stream, void *user);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of the library that is loaded, such as "0.1.0".
const char *voxcarve_version(void);

// Starts CUDA on a thread, so that making an editor later takes less time. It is optional.
// Call it on the main thread: on Linux the calling thread waits for the start before it ends or
// exits the process.
VoxcarveStatus voxcarve_warm_up(void);

// Makes an editor for a GL_TEXTURE_3D of the current EGL, GLX or WGL context. Its size and format
// are read from GL. The texture stays the caller's: destroy the editor before resizing or deleting
// it. `backend` is a VoxcarveBackend. `*editor` is NULL after a failure.
VoxcarveStatus voxcarve_attach(uint32_t texture,
                               const struct VoxcarvePlacement *placement,
                               uint32_t backend,
                               struct VoxcarveEditor **editor);

// Makes an editor, which needs no GL, for a copy of an array. `dims` holds three sizes, `voxel_type`
// is a VoxcarveVoxelType, and `backend` a VoxcarveBackend. `*editor` is NULL after a failure.
VoxcarveStatus voxcarve_from_array(const void *voxels,
                                   size_t bytes,
                                   const size_t *dims,
                                   uint32_t voxel_type,
                                   const struct VoxcarvePlacement *placement,
                                   uint32_t backend,
                                   struct VoxcarveEditor **editor);

// Frees an editor, or does nothing with NULL. A texture keeps its edits. If the texture's context
// is not current this fails, and the editor lives on.
VoxcarveStatus voxcarve_destroy(struct VoxcarveEditor *editor);

// Where edits run and why, in words. It is valid as long as the editor, and empty for NULL.
const char *voxcarve_path(const struct VoxcarveEditor *editor);

// Gives the scan's three sizes and its voxel type.
VoxcarveStatus voxcarve_describe(struct VoxcarveEditor *editor,
                                 size_t *dims,
                                 VoxcarveVoxelType *voxel_type);

// Gives an attached editor a label layer: a GL_R16UI texture of the scan's size.
VoxcarveStatus voxcarve_attach_labels(struct VoxcarveEditor *editor, uint32_t texture);

// Gives an array's editor a label layer of zeros, which voxcarve_write_box can fill.
VoxcarveStatus voxcarve_add_labels(struct VoxcarveEditor *editor);

// Gives the editor a copy of the array that `{"volume": {"name": ...}}` means in edits, in place of
// any of that name. It may be on any grid that overlaps the scan, and is described as for
// voxcarve_from_array.
VoxcarveStatus voxcarve_set_volume(struct VoxcarveEditor *editor,
                                   const char *name,
                                   const void *voxels,
                                   size_t bytes,
                                   const size_t *dims,
                                   uint32_t voxel_type,
                                   const struct VoxcarvePlacement *placement);

// Frees the volume of this name, if there is one.
VoxcarveStatus voxcarve_remove_volume(struct VoxcarveEditor *editor, const char *name);

// Tells the editor that the caller has written the texture itself. This clears the history.
VoxcarveStatus voxcarve_reload(struct VoxcarveEditor *editor);

// Limits the memory of recent undo steps, where edits run, and of older ones, compressed on the host.
VoxcarveStatus voxcarve_set_history_budget(struct VoxcarveEditor *editor,
                                           uint64_t device_bytes,
                                           uint64_t host_bytes);

// Makes one edit, as one step. `json` is one entry of a recipe's "edits", such as
// `{"where": {"range": {"max": 200}}, "do": {"set": 0}}`.
VoxcarveStatus voxcarve_apply(struct VoxcarveEditor *editor,
                              const char *json,
                              struct VoxcarveChanges *changes);

// Checks a whole recipe, and then makes each of its edits as a step. `changes` covers all that
// were made, even if a later one fails, and adds up their counts.
VoxcarveStatus voxcarve_apply_recipe(struct VoxcarveEditor *editor,
                                     const char *json,
                                     struct VoxcarveChanges *changes);

// Opens a step for a gesture, such as a drag of a brush or a slider.
VoxcarveStatus voxcarve_begin(struct VoxcarveEditor *editor);

// Replaces the open step's edit, starting from the values at voxcarve_begin. For a brush, pass the
// whole stroke so far; only its new part costs time.
VoxcarveStatus voxcarve_update(struct VoxcarveEditor *editor,
                               const char *json,
                               struct VoxcarveChanges *changes);

// Keeps the open step.
VoxcarveStatus voxcarve_commit(struct VoxcarveEditor *editor);

// Takes the open step back.
VoxcarveStatus voxcarve_cancel(struct VoxcarveEditor *editor, struct VoxcarveChanges *changes);

// Takes the last step back, if there is one.
VoxcarveStatus voxcarve_undo(struct VoxcarveEditor *editor, struct VoxcarveChanges *changes);

// Makes the last undone step again, if there is one.
VoxcarveStatus voxcarve_redo(struct VoxcarveEditor *editor, struct VoxcarveChanges *changes);

// Overwrites a box of a VoxcarveLayer with `bytes` of stored values, as one step.
VoxcarveStatus voxcarve_write_box(struct VoxcarveEditor *editor,
                                  uint32_t layer,
                                  const struct VoxcarveBounds *bounds,
                                  const void *voxels,
                                  size_t bytes,
                                  struct VoxcarveChanges *changes);

// Runs the caller's own CUDA kernel on a VoxcarveLayer, as one step. The kernel must write nothing
// outside `bounds`. `user` is passed on, and may be NULL.
VoxcarveStatus voxcarve_run_kernel(struct VoxcarveEditor *editor,
                                   uint32_t layer,
                                   const struct VoxcarveBounds *bounds,
                                   VoxcarveKernelFunction launch,
                                   void *user,
                                   struct VoxcarveChanges *changes);

// Why this thread's last failed call failed, in UTF-8. It is valid until the next failure.
const char *voxcarve_last_error(void);

// Copies the stored values in a box of a VoxcarveLayer to `voxels`, which has just that many `bytes`.
VoxcarveStatus voxcarve_read_box(struct VoxcarveEditor *editor,
                                 uint32_t layer,
                                 const struct VoxcarveBounds *bounds,
                                 void *voxels,
                                 size_t bytes);

// Gives the scan's least and greatest finite value. Both are NaN if no voxel is finite.
VoxcarveStatus voxcarve_value_range(struct VoxcarveEditor *editor, double *least, double *greatest);

// Counts the scan's values from `least` to `greatest` in up to 4096 equal `bins`.
VoxcarveStatus voxcarve_histogram(struct VoxcarveEditor *editor,
                                  double least,
                                  double greatest,
                                  uint64_t *counts,
                                  size_t bins);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* VOXCARVE_H */
