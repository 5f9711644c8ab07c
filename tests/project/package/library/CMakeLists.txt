# A program whose loops are in a static library, with OpenMP beside them and a function in a file of its own.
cmake_minimum_required(VERSION 3.22)
project(library CXX)
find_package(par REQUIRED)

add_library(loops STATIC)
par_target_sources(loops loops.cpp plus.cpp)
set_target_properties(loops PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
find_package(OpenMP REQUIRED)
target_link_libraries(loops PRIVATE OpenMP::OpenMP_CXX)

add_executable(app main.cpp)
target_link_libraries(app loops)
