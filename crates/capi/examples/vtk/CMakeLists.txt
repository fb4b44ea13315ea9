cmake_minimum_required(VERSION 3.16)
project(carve_vtk C CXX)

find_package(Voxcarve 0.1 REQUIRED)
set(modules CommonCore CommonDataModel InteractionStyle RenderingCore RenderingOpenGL2 RenderingVolumeOpenGL2)
find_package(VTK 9 REQUIRED COMPONENTS ${modules})
list(TRANSFORM modules PREPEND VTK::)

add_executable(carve_vtk carve_vtk.cpp)
target_compile_features(carve_vtk PRIVATE cxx_std_17)
target_link_libraries(carve_vtk PRIVATE Voxcarve::voxcarve ${modules})
vtk_module_autoinit(TARGETS carve_vtk MODULES ${modules})
