# find_package(likwid) provides the target likwid::likwid. Define LIKWID_PERFMON for live markers.
get_filename_component(LIKWID_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(LIKWID_INCLUDE_DIRS "${LIKWID_ROOT_DIR}/include")
set(LIKWID_LIBRARIES "${LIKWID_ROOT_DIR}/lib/liblikwid.so")
if(NOT TARGET likwid::likwid)
  add_library(likwid::likwid SHARED IMPORTED)
  set_target_properties(likwid::likwid PROPERTIES
    IMPORTED_LOCATION "${LIKWID_LIBRARIES}"
    INTERFACE_INCLUDE_DIRECTORIES "${LIKWID_INCLUDE_DIRS}")
endif()
