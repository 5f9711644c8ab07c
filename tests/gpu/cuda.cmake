find_path(PAR_CUDA_INCLUDE_DIR cuda.h HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
find_file(PAR_CUDA_STUB libcuda.so PATHS ${PAR_CUDA_INCLUDE_DIR}/../lib64/stubs NO_DEFAULT_PATH)
mark_as_advanced(PAR_CUDA_INCLUDE_DIR PAR_CUDA_STUB)
if(NOT PAR_CUDA_STUB OR CMAKE_CROSSCOMPILING)
  par_skipped_test(cuda_driver "the CUDA toolkit is not installed")
  return()
endif()

add_library(cuda_abi OBJECT)
par_test_sources(cuda_abi host ${CMAKE_CURRENT_LIST_DIR}/abi.cpp)
target_include_directories(cuda_abi SYSTEM PRIVATE ${PAR_CUDA_INCLUDE_DIR})

# The toolkit's stub has every call of a real driver and refuses each, so par gets that far only if it finds all of its own.
set(stubs ${CMAKE_CURRENT_BINARY_DIR}/stubs)
file(MAKE_DIRECTORY ${stubs})
file(CREATE_LINK ${PAR_CUDA_STUB} ${stubs}/libcuda.so.1 SYMBOLIC)
par_expect(cuda_driver.calls PROGRAM par-info DEVICES cpu ENV LD_LIBRARY_PATH=${stubs} OUTPUT "NVIDIA's driver did not start")
