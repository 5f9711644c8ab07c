# One program, because Thrust and CUB cost more to compile than the tests that use them.
set(sources algorithms.cpp broadcast.cpp checks.cpp extremes.cpp keys.cpp standard_views.cpp)
set(libraries "")

if(TARGET range-v3::range-v3)
  list(APPEND sources range_v3.cpp)
  list(APPEND libraries range-v3::range-v3)
  include(${CMAKE_CURRENT_LIST_DIR}/misuse/views.cmake)
else()
  par_skipped_test(algorithms.range_v3 "range-v3 is not installed, or nvcc is older than 12.6")
endif()

set(bridge thrust.cpp)
if(PAR_CHOSEN_LANGUAGE STREQUAL "HIP" AND NOT EXISTS ${PAR_HIP_INCLUDE_DIR}/thrust/system/hip)
  set(bridge "")
  par_skipped_test(algorithms.thrust "rocThrust is not installed")
endif()
par_test_suite(algorithms BUILDS gpu SOURCES ${sources} ${bridge} LIBRARIES ${libraries})

find_path(PAR_THRUST_DIR thrust/version.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} ENV CUDA_PATH /usr/local/cuda
          PATH_SUFFIXES cccl include/cccl include)
mark_as_advanced(PAR_THRUST_DIR)
if(CMAKE_CXX_FLAGS MATCHES "-stdlib=libc")
  par_skipped_test(algorithms.host_thrust "CUDA 13.0's Thrust does not compile with libc++")
elseif(PAR_THRUST_DIR AND NOT CMAKE_CROSSCOMPILING)
  add_library(host_thrust INTERFACE)
  target_include_directories(host_thrust SYSTEM INTERFACE ${PAR_THRUST_DIR})
  list(APPEND sources thrust.cpp)
  list(APPEND libraries host_thrust)
else()
  par_skipped_test(algorithms.host_thrust "Thrust is not installed")
endif()
par_test_suite(algorithms BUILDS host SOURCES ${sources} LIBRARIES ${libraries})

# More threads than most machines have, and not a power of two: merges then have uneven parts.
if(TEST algorithms.cpu)
  set_property(TEST algorithms.cpu APPEND PROPERTY ENVIRONMENT PAR_THREADS=5)
endif()
if(MINGW AND TARGET test_algorithms_host)
  # Its unit has more sections than an ordinary Windows object holds.
  target_compile_options(test_algorithms_host PRIVATE -Wa,-mbig-obj)
endif()
