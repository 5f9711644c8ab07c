# The compiler is given global_atomics.cpp. CI also runs the script with the oldest nvcc, which is the one that erred.
if("gpu" IN_LIST par_builds AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  list(TRANSFORM CMAKE_CUDA_HOST_COMPILER PREPEND -ccbin= OUTPUT_VARIABLE host)
  add_test(NAME global_atomics COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CUDA_COMPILER} "-DARGS=${host};-arch=sm_75"
                                       -P ${CMAKE_CURRENT_LIST_DIR}/GlobalAtomics.cmake)
endif()
