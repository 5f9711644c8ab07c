# Builds for 64-bit ARM Linux with Debian's cross compiler, and runs the tests under qemu: cmake --toolchain cmake/aarch64.cmake
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CUDA_HOST_COMPILER aarch64-linux-gnu-g++)

set(CMAKE_FIND_ROOT_PATH /usr/aarch64-linux-gnu)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)

find_program(PAR_QEMU qemu-aarch64)
if(PAR_QEMU)
  set(CMAKE_CROSSCOMPILING_EMULATOR ${PAR_QEMU} -L ${CMAKE_FIND_ROOT_PATH})
endif()
