# A part of the tests is a .cmake file with a small first letter, in a folder here, or in one below that has its name.
# It adds its tests through the functions in cmake/, and relies on no other part.
set(PAR_TEST_ONLY "" CACHE STRING "Folders or parts of the tests to build; empty means all")
option(PAR_TEST_REQUIRE_GPU "Fail the tests that would be skipped for want of a GPU" OFF)
set(PAR_TEST_BUILDS "host;gpu" CACHE STRING "host: for the CPU and the simulator. gpu: for the chosen GPU back end")

find_package(Catch2 QUIET)
if(NOT TARGET Catch2::Catch2WithMain)
  # Catch2 2 is one header, so the build machine's copy suits any target or library. The headers beside it do not.
  find_file(PAR_CATCH2_HEADER catch2/catch.hpp PATHS /usr/include NO_CMAKE_FIND_ROOT_PATH)
  if(PAR_CATCH2_HEADER)
    configure_file(${PAR_CATCH2_HEADER} include/catch2/catch.hpp COPYONLY)
    file(GENERATE OUTPUT catch_main.cpp CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
    add_library(catch_main STATIC ${CMAKE_CURRENT_BINARY_DIR}/catch_main.cpp)
    target_include_directories(catch_main SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/include)
    target_compile_options(catch_main PRIVATE -O1)  # unoptimised, it takes GNU ld half a minute to link for Windows
    add_library(Catch2::Catch2WithMain ALIAS catch_main)
  endif()
endif()
if(NOT TARGET Catch2::Catch2WithMain)
  message(STATUS "par: Catch2 is not installed, so it is fetched; scripts/test can get it from apt or conda-forge")
  include(FetchContent)
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v3.7.1 GIT_SHALLOW ON)
  FetchContent_MakeAvailable(Catch2)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/ParFindOpenCV.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/ParFindMPI.cmake)
find_package(range-v3 QUIET)
if(NOT CMAKE_CROSSCOMPILING)
  find_package(dlpack QUIET)
endif()

include(cmake/Suites.cmake)
include(cmake/Programs.cmake)
include(cmake/Misuse.cmake)

# Each has variables of its own.
function(par_include_part part)
  include(${part})
endfunction()

file(GLOB_RECURSE parts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cmake)
foreach(part IN LISTS parts)
  string(REGEX MATCHALL "[^/.]+" names ${part})
  list(GET names 0 folder)
  list(GET names -3 parent)
  list(GET names -2 name)
  if(name MATCHES "^[a-z]" AND (parent STREQUAL folder OR parent STREQUAL name)
     AND (NOT PAR_TEST_ONLY OR folder IN_LIST PAR_TEST_ONLY OR name IN_LIST PAR_TEST_ONLY))
    par_include_part(${part})
  endif()
endforeach()
