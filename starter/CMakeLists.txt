# Copy this folder, then:
#   cmake -B build -DPAR_SOURCE=<a checkout of par>    (leave that out if par is installed)
#   cmake --build build && build/app
cmake_minimum_required(VERSION 3.22)
project(app CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(PAR_SOURCE "" CACHE PATH "A checkout of par")
set(PAR_GIT_URL "" CACHE STRING "A git repository of par")
if(PAR_SOURCE)
  add_subdirectory(${PAR_SOURCE} par)
elseif(PAR_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(par GIT_REPOSITORY ${PAR_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(par)
else()
  find_package(par 0.3 REQUIRED)
endif()

par_add_executable(app main.cpp)
