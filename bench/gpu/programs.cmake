# It has to be built with Kokkos_ENABLE_COMPILE_AS_CMAKE_LANGUAGE, since nvcc compiles only some of this project.
find_package(Kokkos 4 QUIET)
if(Kokkos_ENABLE_CUDA)
  list(APPEND libraries Kokkos::kokkos)
  list(APPEND definitions HAS_KOKKOS)
endif()
