# Programs that must not compile. Each starts with what the compiler's first error has to say:
#   // error: <text>        for every compiler
#   // host error: <text>   for a plain compiler only
#   // GNU error: <text>    for the plain compiler that CMake calls so, and likewise Clang
#   // gpu error: <text>    for a GPU's compiler only
#   // nvcc error: <text>   for nvcc only
#   // old error: <text>    for nvcc with g++ 11, whose containers are not constexpr. It stands before nvcc's
set(par_check_with_host ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only)
# OpenCV's headers would warn of this, and so push par's sentence down.
list(APPEND par_check_with_host -Wno-deprecated-enum-enum-conversion)
separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
list(FILTER flags INCLUDE REGEX "^-stdlib=")
list(APPEND par_check_with_host ${flags})
if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  list(TRANSFORM CMAKE_CUDA_HOST_COMPILER PREPEND -ccbin= OUTPUT_VARIABLE host)
  set(par_check_with_gpu ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/cmake/ParCheckedNvcc.cmake -- ${CMAKE_CUDA_COMPILER} ${host} -x cu -arch=sm_75 -c ${PAR_NVCC_FLAGS})
elseif(PAR_CHOSEN_LANGUAGE STREQUAL "CUDA")
  set(par_check_with_gpu ${CMAKE_CUDA_COMPILER} -x cuda -std=c++20 -c --cuda-gpu-arch=sm_75 -Wno-unknown-cuda-version
                         --cuda-path=${CMAKE_CUDA_COMPILER_LIBRARY_ROOT} ${PAR_CLANG_GPU_FLAGS})
elseif(PAR_CHOSEN_LANGUAGE STREQUAL "HIP")
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_HIP_FLAGS}")
  list(GET CMAKE_HIP_ARCHITECTURES 0 card)
  set(par_check_with_gpu ${CMAKE_HIP_COMPILER} -x hip -std=c++20 -c --offload-arch=${card} ${flags} ${PAR_CLANG_GPU_FLAGS})
endif()

# Its arguments are the libraries whose headers they include.
function(par_misuse_tests)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    foreach(build IN LISTS par_builds)
      set(compilers ${build})
      if(build STREQUAL "host")
        set(compilers "host|${CMAKE_CXX_COMPILER_ID}")
      elseif(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
        set(compilers "gpu|nvcc")
        if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
          string(APPEND compilers "|old")
        endif()
      endif()
      file(STRINGS ${source} wanted REGEX "^// ((${compilers}) )?error: " LIMIT_COUNT 1)
      if(NOT wanted)
        continue()
      endif()
      string(REGEX REPLACE "^// [A-Za-z ]*error: " "" wanted "${wanted}")
      set(command ${par_check_with_${build}} ${source})
      foreach(library IN ITEMS par::par ${ARGN})
        set(folders "$<FILTER:$<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include/?$>")
        list(APPEND command "$<$<BOOL:${folders}>:-I$<JOIN:${folders},$<SEMICOLON>-I>>")
      endforeach()
      add_test(NAME misuse.${name}.${build}
               COMMAND ${CMAKE_COMMAND} "-DARGS=${command};-o;${name}.${build}.out" -DFAILS=ON "-DFIRST_ERROR=${wanted}"
                       -DSOURCE_DIR=${PROJECT_SOURCE_DIR}
                       -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Expect.cmake)
      set_tests_properties(misuse.${name}.${build} PROPERTIES LABELS misuse)
    endforeach()
  endforeach()
endfunction()
