# Chooses a back end as a build does, and starts no compiler.
cmake_minimum_required(VERSION 3.22)
include(${ROOT}/cmake/ParBackend.cmake)
_par_decide_backend()
list(JOIN CMAKE_CUDA_ARCHITECTURES " " chosen)
message(STATUS "architectures: ${chosen}")
