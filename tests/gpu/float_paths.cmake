# The compiler is given float_paths.cpp.
if("gpu" IN_LIST par_builds AND CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  list(TRANSFORM CMAKE_CUDA_HOST_COMPILER PREPEND -ccbin= OUTPUT_VARIABLE host)
  add_test(NAME float_paths COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CUDA_COMPILER} "-DARGS=${host}" -P ${CMAKE_CURRENT_LIST_DIR}/FloatPaths.cmake)
endif()
