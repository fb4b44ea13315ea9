# Defines Voxcarve::voxcarve. The installed folder may be moved as a whole.
get_filename_component(_voxcarve_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET Voxcarve::voxcarve)
  add_library(Voxcarve::voxcarve SHARED IMPORTED)
  set_target_properties(Voxcarve::voxcarve PROPERTIES
    IMPORTED_LOCATION "${_voxcarve_prefix}/lib/libvoxcarve_c.so.1"
    IMPORTED_SONAME libvoxcarve_c.so.1
    INTERFACE_INCLUDE_DIRECTORIES "${_voxcarve_prefix}/include")
endif()
unset(_voxcarve_prefix)
