par_test_suite(jit BUILDS gpu SOURCES launches.cpp)

find_library(PAR_NVRTC_LIBRARY nvrtc HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES lib64 lib)
mark_as_advanced(PAR_NVRTC_LIBRARY)
if(PAR_NVRTC_LIBRARY AND UNIX)
  par_test_suite(jit_compiler BUILDS host SOURCES compiling.cpp cache.cpp)
else()
  par_skipped_test(jit_compiler "NVRTC is not installed")
endif()

find_library(PAR_HIPRTC_LIBRARY hiprtc HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES lib)
mark_as_advanced(PAR_HIPRTC_LIBRARY)
if(PAR_HIPRTC_LIBRARY AND UNIX)
  cmake_path(GET PAR_HIPRTC_LIBRARY PARENT_PATH hiprtc_folder)
  par_test_suite(jit_for_amd BUILDS host DEVICES none SOURCES for_amd.cpp)
  par_suite_again(jit_for_amd cpu "" ENV LD_LIBRARY_PATH=${hiprtc_folder})
else()
  par_skipped_test(jit_for_amd "hiprtc 5.3 or later is not installed")
endif()

if("host" IN_LIST par_builds)
  add_executable(compile_once_host)
  par_test_sources(compile_once_host host ${CMAKE_CURRENT_LIST_DIR}/compile_once.cpp)
endif()
par_expect(jit.missing_library PROGRAM compile_once DEVICES cpu ENV PAR_NVRTC=Absent.so
           OUTPUT "PAR_NVRTC names is not installed .Absent.so" "loops still run: 3")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  par_expect(jit.missing_symbol PROGRAM compile_once DEVICES cpu ENV PAR_NVRTC=libm.so.6
             OUTPUT "libm.so.6 .* has no nvrtcGetErrorString" "loops still run: 3")
endif()

par_expect(info.text PROGRAM par-info OUTPUT "cpu: " "warp size +32" "unified memory")
par_expect(info.bad_option PROGRAM par-info ARGS --xml FAILS OUTPUT "usage: par-info")
par_expect(info.hidden_gpus PROGRAM par-info ENV CUDA_VISIBLE_DEVICES=-1 OUTPUT "NVIDIA GPU.*CUDA_VISIBLE_DEVICES is \"-1\"")
add_test(NAME info.json COMMAND ${CMAKE_COMMAND} "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}"
                                -DPROGRAM=$<TARGET_FILE:par-info> -P ${CMAKE_CURRENT_LIST_DIR}/InfoJson.cmake)
