// Uses the C library as a host would. With VOXCARVE_REQUIRE_GPU or an NVIDIA GPU it also tests CUDA.

#define _POSIX_C_SOURCE 200809L
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <voxcarve.h>

#define CHECK(condition)                                                                   \
    do {                                                                                   \
        if (!(condition)) {                                                                \
            printf("line %d: not %s (%s)\n", __LINE__, #condition, voxcarve_last_error()); \
            exit(1);                                                                       \
        }                                                                                  \
    } while (0)
#define OK(call) CHECK((call) == VOXCARVE_STATUS_OK)
#define REFUSED(call, status, word) \
    CHECK((call) == VOXCARVE_STATUS_##status && strstr(voxcarve_last_error(), word))

enum { NX = 5, NY = 4, NZ = 3, COUNT = NX * NY * NZ };
static const size_t DIMS[3] = {NX, NY, NZ};
static const VoxcarveBounds WHOLE = {{0, 0, 0}, {NX, NY, NZ}};
// Voxel (x, y, z) is at (2x + 100, y, z) mm, and its value is 2 * stored - 10.
static const VoxcarvePlacement PLACEMENT = {{2, 0, 0, 100, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}, 2, -10};
// Stores 505 in the voxels from (1, 1, 1) to (2, 3, 1).
static const char* FILL = "{\"where\": {\"box\": {\"min_mm\": [102, 1, 1], \"max_mm\": [104, 9, 1]}},"
                          " \"do\": {\"set\": 1000}}";
static const VoxcarveBounds FILLED = {{1, 1, 1}, {3, 4, 2}};
static uint16_t ramp[COUNT];
static EGLDisplay display;

static int is_ramp_but_for_fill(const uint16_t* voxels, int fill) {
    for (int at = 0; at < COUNT; at++) {
        int x = at % NX, y = at / NX % NY, z = at / NX / NY;
        int is_filled = fill && x >= 1 && x <= 2 && y >= 1 && z == 1;
        if (voxels[at] != (is_filled ? fill : at)) return 0;
    }
    return 1;
}

static void make_current(EGLContext context) {
    CHECK(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
}

static EGLContext new_context(void) {
    PFNEGLQUERYDEVICESEXTPROC list = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT device;
    EGLint count, attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    CHECK(list && list(1, &device, &count) && count == 1);
    display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    CHECK(context != EGL_NO_CONTEXT);
    make_current(context);
    return context;
}

static GLuint new_texture(GLint format) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_3D, texture);
    glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glTexImage3D(GL_TEXTURE_3D, 0, format, NX, NY, NZ, 0, GL_RED, GL_UNSIGNED_SHORT, ramp);
    return texture;
}

static int bound_texture_has(int fill) {
    uint16_t voxels[COUNT];
    glGetTexImage(GL_TEXTURE_3D, 0, GL_RED, GL_UNSIGNED_SHORT, voxels);
    return glGetError() == GL_NO_ERROR && is_ramp_but_for_fill(voxels, fill);
}

static void edits_an_array(uint32_t backend) {
    VoxcarveEditor* editor;
    VoxcarveChanges changes;
    uint16_t voxels[COUNT];
    double least, greatest;
    uint64_t counts[2];
    OK(voxcarve_from_array(ramp, sizeof ramp, DIMS, VOXCARVE_VOXEL_TYPE_UINT16, &PLACEMENT, backend, &editor));
    OK(voxcarve_apply(editor, FILL, &changes));
    CHECK(changes.changed == 6 && !memcmp(&changes.scan, &FILLED, sizeof FILLED));
    OK(voxcarve_read_box(editor, VOXCARVE_LAYER_SCAN, &WHOLE, voxels, sizeof voxels));
    CHECK(is_ramp_but_for_fill(voxels, 505));
    OK(voxcarve_value_range(editor, &least, &greatest));
    OK(voxcarve_histogram(editor, least, greatest, counts, 2));
    CHECK(least == -10 && greatest == 1000 && counts[0] == COUNT - 6 && counts[1] == 6);

    const char* recipe = "{\"version\": 1, \"edits\": [{\"where\": {\"range\": {\"min\": 999}},"
                         " \"do\": {\"paint\": 7}}, {\"where\": {\"label\": 7}, \"do\": \"restore\"}]}";
    REFUSED(voxcarve_apply_recipe(editor, recipe, NULL), WRONG_STATE, "label");
    OK(voxcarve_add_labels(editor));
    OK(voxcarve_apply_recipe(editor, recipe, &changes));
    CHECK(changes.changed == 12 && !memcmp(&changes.labels, &FILLED, sizeof FILLED));
    OK(voxcarve_read_box(editor, VOXCARVE_LAYER_LABELS, &FILLED, voxels, 12));
    OK(voxcarve_write_box(editor, VOXCARVE_LAYER_SCAN, &FILLED, voxels, 12, NULL));
    OK(voxcarve_read_box(editor, VOXCARVE_LAYER_SCAN, &WHOLE, voxels, sizeof voxels));
    CHECK(is_ramp_but_for_fill(voxels, 7));
    OK(voxcarve_destroy(editor));
}

static void masks_by_a_volume(uint32_t backend) {
    // Two voxels, of which the first covers the scan's x = 0 and 1, and the second x = 2 and 3.
    const uint8_t mask[2] = {0, 1};
    const size_t dims[3] = {2, 1, 1};
    VoxcarvePlacement placement = {{4, 0, 0, 101, 0, 20, 0, 0, 0, 0, 20, 0, 0, 0, 0, 1}, 1, 0};
    const char* recipe = "{\"version\": 1, \"edits\": [{\"where\": {\"volume\": {\"name\": \"brain\","
                         " \"min\": 1}}, \"do\": {\"set\": 1000}}]}";
    VoxcarveEditor* editor;
    VoxcarveChanges changes;
    OK(voxcarve_from_array(ramp, sizeof ramp, DIMS, VOXCARVE_VOXEL_TYPE_UINT16, &PLACEMENT, backend, &editor));
    OK(voxcarve_set_volume(editor, "brain", mask, 2, dims, VOXCARVE_VOXEL_TYPE_UINT8, &placement));
    OK(voxcarve_apply_recipe(editor, recipe, &changes));
    CHECK(changes.changed == 2 * NY * NZ && changes.scan.min[0] == 2 && changes.scan.end[0] == 4);
    OK(voxcarve_remove_volume(editor, "brain"));
    REFUSED(voxcarve_apply_recipe(editor, recipe, NULL), INVALID_EDIT, "brain");
    REFUSED(voxcarve_remove_volume(editor, NULL), INVALID_ARGUMENT, "name");
    placement.world_from_voxel[3] = -500;
    REFUSED(voxcarve_set_volume(editor, "brain", mask, 2, dims, VOXCARVE_VOXEL_TYPE_UINT8, &placement),
            INVALID_ARGUMENT, "outside the scan");
    OK(voxcarve_destroy(editor));
}

static void edits_a_texture(uint32_t backend) {
    VoxcarveEditor* editor;
    VoxcarveVoxelType type;
    size_t dims[3];
    OK(voxcarve_attach(new_texture(GL_R16), &PLACEMENT, backend, &editor));
    CHECK(strstr(voxcarve_path(editor), backend == VOXCARVE_BACKEND_CPU ? "CPU" : "shared"));
    OK(voxcarve_describe(editor, dims, &type));
    CHECK(!memcmp(dims, DIMS, sizeof dims) && type == VOXCARVE_VOXEL_TYPE_UINT16);
    OK(voxcarve_begin(editor));
    OK(voxcarve_update(editor, "{\"where\": \"all\", \"do\": {\"set\": 0}}", NULL));
    OK(voxcarve_update(editor, FILL, NULL));
    OK(voxcarve_commit(editor));
    CHECK(bound_texture_has(505));
    OK(voxcarve_undo(editor, NULL));
    CHECK(bound_texture_has(0));
    OK(voxcarve_redo(editor, NULL));
    OK(voxcarve_begin(editor));
    OK(voxcarve_update(editor, "{\"where\": \"all\", \"do\": \"median\"}", NULL));
    OK(voxcarve_cancel(editor, NULL));
    CHECK(bound_texture_has(505));

    glTexSubImage3D(GL_TEXTURE_3D, 0, 0, 0, 0, NX, NY, NZ, GL_RED, GL_UNSIGNED_SHORT, ramp);
    OK(voxcarve_reload(editor));
    OK(voxcarve_apply(editor, FILL, NULL));
    OK(voxcarve_destroy(editor));
    CHECK(bound_texture_has(505));
}

// A host would write `fill<<<1, dim3(2, 3), 0, stream>>>(surface)`. This needs no CUDA toolkit.
static int launch_fill(uint64_t surface, void* stream, void* result) {
    static const char* PTX =
        ".version 7.8\n.target sm_52\n.address_size 64\n.visible .entry fill(.param .u64 surface) {\n"
        ".reg .b16 v; .reg .b32 x, y, z; .reg .b64 s; ld.param.u64 s, [surface]; mov.u16 v, 999;\n"
        "mov.u32 x, %tid.x; mad.lo.u32 x, x, 2, 2; mov.u32 y, %tid.y; add.u32 y, y, 1; mov.u32 z, 1;\n"
        "sust.b.3d.b16.trap [s, {x, y, z, z}], {v}; ret; }";
    int (*load)(void**, const char*), (*find)(void**, void*, const char*);
    int (*launch)(void*, int, int, int, int, int, int, int, void*, void**, void**);
    void *cuda = dlopen("libcuda.so.1", RTLD_NOW), *module, *kernel, *arguments[] = {&surface};
    *(void**)&load = dlsym(cuda, "cuModuleLoadData");
    *(void**)&find = dlsym(cuda, "cuModuleGetFunction");
    *(void**)&launch = dlsym(cuda, "cuLaunchKernel");
    CHECK(!load(&module, PTX) && !find(&kernel, module, "fill"));
    CHECK(!launch(kernel, 1, 1, 1, 2, 3, 1, 0, stream, arguments, NULL));
    return *(int*)result;
}

static void runs_a_kernel(uint32_t backend) {
    VoxcarveEditor* editor;
    VoxcarveChanges changes;
    int result = 42;
    OK(voxcarve_attach(new_texture(GL_R16), &PLACEMENT, backend, &editor));
    VoxcarveStatus status = voxcarve_run_kernel(editor, VOXCARVE_LAYER_SCAN, &FILLED, launch_fill, &result, NULL);
    if (backend == VOXCARVE_BACKEND_CPU) {
        REFUSED(status, NO_CUDA, "CPU");
    } else {
        REFUSED(status, KERNEL_FAILED, "42");
        CHECK(bound_texture_has(0));
        result = 0;
        OK(voxcarve_run_kernel(editor, VOXCARVE_LAYER_SCAN, &FILLED, launch_fill, &result, &changes));
        CHECK(changes.changed == 6 && bound_texture_has(999));
        OK(voxcarve_undo(editor, NULL));
    }
    CHECK(bound_texture_has(0));
    OK(voxcarve_destroy(editor));
}

static void refuses_bad_volumes(uint32_t backend) {
    VoxcarveEditor* editor;
    VoxcarvePlacement singular = {{0}, 1, 0}, not_finite = PLACEMENT, no_slope = PLACEMENT;
    size_t huge[3] = {SIZE_MAX, 2, 2}, empty[3] = {0, 2, 2};
    uint32_t type = VOXCARVE_VOXEL_TYPE_UINT16;
    not_finite.world_from_voxel[3] = NAN;
    no_slope.slope = 0;
    REFUSED(voxcarve_from_array(ramp, 120, DIMS, type, &not_finite, backend, &editor), INVALID_ARGUMENT, "not finite");
    REFUSED(voxcarve_from_array(ramp, 120, DIMS, type, &no_slope, backend, &editor), INVALID_ARGUMENT, "slope");
    REFUSED(voxcarve_from_array(ramp, 120, huge, type, &PLACEMENT, backend, &editor), INVALID_ARGUMENT, "limits");
    REFUSED(voxcarve_from_array(NULL, 0, empty, type, &PLACEMENT, backend, &editor), INVALID_ARGUMENT, "limits");
    REFUSED(voxcarve_from_array(ramp, 120, NULL, type, &PLACEMENT, backend, &editor), INVALID_ARGUMENT, "dims");
    REFUSED(voxcarve_from_array(ramp, 120, DIMS, type, NULL, backend, &editor), INVALID_ARGUMENT, "placement");
    REFUSED(voxcarve_from_array(ramp, 120, DIMS, type, &PLACEMENT, backend, NULL), INVALID_ARGUMENT, "editor");
    REFUSED(voxcarve_from_array(ramp, 120, DIMS, type, &PLACEMENT, 77, &editor), INVALID_ARGUMENT, "77");
    REFUSED(voxcarve_from_array(ramp, 7, DIMS, type, &PLACEMENT, backend, &editor), INVALID_ARGUMENT, "120 bytes");
    REFUSED(voxcarve_from_array(NULL, 120, DIMS, type, &PLACEMENT, backend, &editor), INVALID_ARGUMENT, "NULL");
    REFUSED(voxcarve_from_array(ramp, 120, DIMS, 99, &PLACEMENT, backend, &editor), INVALID_ARGUMENT, "99");
    REFUSED(voxcarve_from_array(ramp, 120, DIMS, type, &singular, backend, &editor), INVALID_ARGUMENT, "affine");
    CHECK(editor == NULL);
    REFUSED(voxcarve_undo(editor, NULL), INVALID_ARGUMENT, "editor is NULL");
    OK(voxcarve_destroy(editor));
}

static void refuses_bad_calls(uint32_t backend) {
    VoxcarveEditor* editor;
    VoxcarveBounds outside = {{0, 0, 0}, {SIZE_MAX, SIZE_MAX, 2}}, reversed = {{2, 0, 0}, {1, 1, 1}};
    VoxcarveBounds empty = {{1, 0, 0}, {1, NY, NZ}};
    uint32_t scan = VOXCARVE_LAYER_SCAN, labels = VOXCARVE_LAYER_LABELS;
    uint16_t voxels[COUNT];
    uint64_t count;
    const char* paints_last = "{\"version\": 1, \"edits\": [{\"where\": \"all\", \"do\": {\"set\": 0}},"
                              " {\"where\": \"all\", \"do\": {\"paint\": 1}}]}";
    OK(voxcarve_from_array(ramp, 120, DIMS, VOXCARVE_VOXEL_TYPE_UINT16, &PLACEMENT, backend, &editor));
    REFUSED(voxcarve_apply_recipe(editor, paints_last, NULL), WRONG_STATE, "label");
    REFUSED(voxcarve_read_box(editor, labels, &WHOLE, voxels, 120), WRONG_STATE, "label");
    REFUSED(voxcarve_write_box(editor, labels, &WHOLE, ramp, 120, NULL), WRONG_STATE, "label");
    REFUSED(voxcarve_attach_labels(editor, 1), WRONG_STATE, "array");
    REFUSED(voxcarve_write_box(editor, 5, &WHOLE, ramp, 120, NULL), INVALID_ARGUMENT, "VoxcarveLayer");
    REFUSED(voxcarve_run_kernel(editor, scan, &WHOLE, NULL, NULL, NULL), INVALID_ARGUMENT, "launch");
    REFUSED(voxcarve_histogram(editor, 0, NAN, &count, 1), INVALID_ARGUMENT, "finite");
    REFUSED(voxcarve_histogram(editor, 0, 1, &count, SIZE_MAX), INVALID_ARGUMENT, "bins");
    REFUSED(voxcarve_commit(editor), WRONG_STATE, "begin");
    OK(voxcarve_begin(editor));
    REFUSED(voxcarve_begin(editor), WRONG_STATE, "open");
    REFUSED(voxcarve_apply(editor, FILL, NULL), WRONG_STATE, "open");
    REFUSED(voxcarve_undo(editor, NULL), WRONG_STATE, "open");
    OK(voxcarve_cancel(editor, NULL));
    OK(voxcarve_read_box(editor, scan, &empty, NULL, 0));
    OK(voxcarve_write_box(editor, scan, &empty, NULL, 0, NULL));
    REFUSED(voxcarve_apply(editor, "{\"wear\": \"all\"}", NULL), INVALID_EDIT, "wear");
    REFUSED(voxcarve_apply(editor, "{\"where\": \"all\", \"do\": \"median\", \"strength\": 2}", NULL), INVALID_EDIT, "strength");
    REFUSED(voxcarve_apply(editor, "\xff", NULL), INVALID_ARGUMENT, "UTF-8");
    REFUSED(voxcarve_apply(editor, NULL, NULL), INVALID_ARGUMENT, "NULL");
    REFUSED(voxcarve_update(editor, FILL, NULL), WRONG_STATE, "begin");
    REFUSED(voxcarve_read_box(editor, scan, &outside, voxels, 120), INVALID_ARGUMENT, "not inside");
    REFUSED(voxcarve_read_box(editor, scan, &reversed, voxels, 0), INVALID_ARGUMENT, "not inside");
    REFUSED(voxcarve_read_box(editor, scan, &WHOLE, voxels, 119), INVALID_ARGUMENT, "120 bytes");
    REFUSED(voxcarve_histogram(editor, 0, 1, &count, 0), INVALID_ARGUMENT, "bins");
    OK(voxcarve_read_box(editor, scan, &WHOLE, voxels, 120));
    CHECK(is_ramp_but_for_fill(voxels, 0));
    OK(voxcarve_destroy(editor));
}

static void reads_json_as_editors_save_it(uint32_t backend) {
    VoxcarveEditor* editor;
    VoxcarveChanges changes;
    char text[256];
    OK(voxcarve_from_array(ramp, 120, DIMS, VOXCARVE_VOXEL_TYPE_UINT16, &PLACEMENT, backend, &editor));
    snprintf(text, sizeof text, "\xef\xbb\xbf\r\n%s\r\n", FILL);
    OK(voxcarve_apply(editor, text, &changes));
    CHECK(changes.changed == 6);
    OK(voxcarve_undo(editor, NULL));
    snprintf(text, sizeof text, "\xef\xbb\xbf{\"version\": 1,\r\n\"edits\": [%s]}\r\n", FILL);
    OK(voxcarve_apply_recipe(editor, text, &changes));
    CHECK(changes.changed == 6);
    OK(voxcarve_destroy(editor));
}

static void refuses_misused_textures(uint32_t backend) {
    VoxcarveEditor* editor;
    EGLContext own = eglGetCurrentContext();
    GLuint flat;
    glGenTextures(1, &flat);
    glBindTexture(GL_TEXTURE_2D, flat);
    REFUSED(voxcarve_attach(flat, &PLACEMENT, backend, &editor), WRONG_TARGET, "GL_TEXTURE_3D");
    REFUSED(voxcarve_attach(999, &PLACEMENT, backend, &editor), NO_SUCH_TEXTURE, "999");
    REFUSED(voxcarve_attach(new_texture(GL_RGB8), &PLACEMENT, backend, &editor), UNSUPPORTED_FORMAT, "format");

    GLuint texture = new_texture(GL_R16);
    make_current(EGL_NO_CONTEXT);
    REFUSED(voxcarve_attach(texture, &PLACEMENT, backend, &editor), NO_CONTEXT, "no OpenGL context");
    make_current(own);
    OK(voxcarve_attach(texture, &PLACEMENT, backend, &editor));
    new_context();
    REFUSED(voxcarve_apply(editor, FILL, NULL), NO_CONTEXT, "not the one");
    REFUSED(voxcarve_destroy(editor), NO_CONTEXT, "not the one");
    make_current(own);
    CHECK(bound_texture_has(0));
    // NVIDIA's GL does not resize a texture that CUDA has registered.
    if (backend == VOXCARVE_BACKEND_CPU) {
        glTexImage3D(GL_TEXTURE_3D, 0, GL_R16, 2, 2, 2, 0, GL_RED, GL_UNSIGNED_SHORT, ramp);
        REFUSED(voxcarve_apply(editor, FILL, NULL), TEXTURE_CHANGED, "resized");
    }
    glDeleteTextures(1, &texture);
    REFUSED(voxcarve_apply(editor, FILL, NULL), NO_SUCH_TEXTURE, "deleted");
    OK(voxcarve_destroy(editor));
}

int main(void) {
    void (*const tests[])(uint32_t) = {
        edits_an_array, edits_a_texture, runs_a_kernel, reads_json_as_editors_save_it,
        refuses_bad_volumes, refuses_bad_calls, refuses_misused_textures, masks_by_a_volume,
    };
    int count = sizeof tests / sizeof *tests;
    int has_gpu = getenv("VOXCARVE_REQUIRE_GPU") || access("/dev/nvidiactl", F_OK) == 0;
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", VOXCARVE_VERSION_MAJOR, VOXCARVE_VERSION_MINOR, VOXCARVE_VERSION_PATCH);
    CHECK(!strncmp(voxcarve_version(), version, strlen(version)));
    for (int at = 0; at < COUNT; at++) ramp[at] = at;
    new_context();
    for (int index = 0; index < count; index++) {
        tests[index](VOXCARVE_BACKEND_CPU);
        if (has_gpu) tests[index](VOXCARVE_BACKEND_CUDA);
    }
    printf("C: %d passed, 0 failed, %d skipped\n", count * (1 + has_gpu), count * !has_gpu);
}
