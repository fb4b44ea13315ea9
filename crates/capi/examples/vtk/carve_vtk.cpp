// Carves the texture of VTK's GPU ray caster, and checks the picture against VTK's own upload of
// the same voxels. With --show the window stays open.

#include <voxcarve.h>
#include <vtkColorTransferFunction.h>
#include <vtkImageData.h>
#include <vtkMatrix4x4.h>
#include <vtkNew.h>
#include <vtkOpenGLGPUVolumeRayCastMapper.h>
#include <vtkPiecewiseFunction.h>
#include <vtkRenderWindow.h>
#include <vtkRenderWindowInteractor.h>
#include <vtkRenderer.h>
#include <vtkTextureObject.h>
#include <vtkUnsignedCharArray.h>
#include <vtkVolume.h>
#include <vtkVolumeInputHelper.h>
#include <vtkVolumeProperty.h>
#include <vtkVolumeTexture.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

namespace {

constexpr size_t EDGE = 64;

void check(VoxcarveStatus status) {
    if (status == VOXCARVE_STATUS_OK) return;
    std::cerr << "error: " << voxcarve_last_error() << '\n';
    std::exit(1);
}

// A ball in air, densest in the middle, in Hounsfield units.
void fill_with_ball(vtkImageData* image) {
    image->SetDimensions(EDGE, EDGE, EDGE);
    image->SetSpacing(0.5, 0.5, 0.5);
    image->AllocateScalars(VTK_SHORT, 1);
    auto* voxels = static_cast<short*>(image->GetScalarPointer());
    for (size_t at = 0; at < EDGE * EDGE * EDGE; at++) {
        double radius = std::hypot(at % EDGE - 32.0, at / EDGE % EDGE - 32.0, at / EDGE / EDGE - 32.0);
        voxels[at] = std::max(-1000.0, 2000 - 100 * radius);
    }
}

std::vector<unsigned char> next_frame(vtkRenderWindow* window) {
    window->Render();
    vtkNew<vtkUnsignedCharArray> pixels;
    window->GetPixelData(0, 0, window->GetSize()[0] - 1, window->GetSize()[1] - 1, 1, pixels);
    return {pixels->GetPointer(0), pixels->GetPointer(0) + pixels->GetNumberOfValues()};
}

}  // namespace

int main(int argc, char** argv) {
    vtkNew<vtkImageData> image;
    fill_with_ball(image);
    vtkNew<vtkOpenGLGPUVolumeRayCastMapper> mapper;
    mapper->SetInputData(image);
    mapper->AutoAdjustSampleDistancesOff();
    vtkNew<vtkVolume> volume;
    volume->SetMapper(mapper);
    vtkVolumeProperty* look = volume->GetProperty();
    look->GetRGBTransferFunction()->RemoveAllPoints();
    look->GetRGBTransferFunction()->AddRGBSegment(-1000, 1, 0.3, 0.1, 2000, 1, 1, 0.9);
    look->GetScalarOpacity()->RemoveAllPoints();
    look->GetScalarOpacity()->AddSegment(-1000, 0, 2000, 1);
    look->SetInterpolationTypeToLinear();
    vtkNew<vtkRenderer> renderer;
    renderer->AddVolume(volume);
    vtkNew<vtkRenderWindow> window;
    window->AddRenderer(renderer);
    window->SetMultiSamples(0);
    auto before = next_frame(window);

    // The extent starts at 0, so VTK's matrix is the affine of the texture.
    VoxcarvePlacement placement = {{}, 1, 0};
    vtkMatrix4x4::DeepCopy(placement.world_from_voxel, image->GetIndexToPhysicalMatrix());
    // The texture exists once a frame has been drawn.
    unsigned texture = mapper->AssembledInputs[0].Texture->GetCurrentBlock()->TextureObject->GetHandle();
    VoxcarveEditor* editor;
    window->MakeCurrent();
    check(voxcarve_attach(texture, &placement, VOXCARVE_BACKEND_AUTO, &editor));
    VoxcarveChanges changes;
    check(voxcarve_apply(editor, R"({"do": {"lower": -1000}, "where":
        {"stroke": {"points_mm": [[4, 10, 26], [28, 22, 26]], "radius_mm": 6, "hardness": 0.5}}})", &changes));
    std::cout << changes.changed << " voxels changed; path: " << voxcarve_path(editor) << '\n';
    auto carved = next_frame(window);

    // Whole slices are contiguous in the image, so those that changed can be read straight into it.
    VoxcarveBounds slab = {{0, 0, changes.scan.min[2]}, {EDGE, EDGE, changes.scan.end[2]}};
    size_t bytes = EDGE * EDGE * (slab.end[2] - slab.min[2]) * sizeof(short);
    window->MakeCurrent();
    check(voxcarve_read_box(editor, VOXCARVE_LAYER_SCAN, &slab, image->GetScalarPointer(0, 0, slab.min[2]), bytes));
    check(voxcarve_destroy(editor));
    image->Modified();
    if (carved == before || carved != next_frame(window)) {
        std::cerr << "error: the carved frame is not the one that VTK draws from the same voxels\n";
        return 1;
    }
    std::cout << "the carved frame equals VTK's own\n";

    if (argc > 1 && argv[1] == std::string("--show")) {
        vtkNew<vtkRenderWindowInteractor> interactor;
        interactor->SetRenderWindow(window);
        interactor->Start();
    }
}
