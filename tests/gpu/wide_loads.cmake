# The optimiser for each family of cards has to give a plain add and a sum their 128-bit loads.
if(NOT "gpu" IN_LIST par_builds OR NOT CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA" OR CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
  return()
endif()
foreach(card 90 120)
  set(arguments ${PAR_NVCC_FLAGS} -x cu -ptx -arch=sm_${card} -o - -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_LIST_DIR}/wide_loads.cpp)
  add_test(NAME wide_loads.sm_${card} COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CUDA_COMPILER} "-DARGS=${arguments}"
                                              -P ${CMAKE_CURRENT_LIST_DIR}/WideLoads.cmake)
endforeach()
