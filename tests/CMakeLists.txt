# Each folder with a tests.cmake adds its tests through the functions in cmake/.
set(PAR_TEST_ONLY "" CACHE STRING "Test folders to build; empty means all")
set(PAR_TEST_BUILDS "host;gpu" CACHE STRING "host: for the CPU and the simulator. gpu: for the chosen GPU back end")

find_package(Catch2 QUIET)
if(NOT TARGET Catch2::Catch2WithMain)
  message(STATUS "par: Catch2 is not installed, so it is fetched; scripts/test can get it from apt or conda-forge")
  include(FetchContent)
  FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v3.7.1 GIT_SHALLOW ON SYSTEM)
  FetchContent_MakeAvailable(Catch2)
endif()

include(cmake/Suites.cmake)
include(cmake/Programs.cmake)
include(cmake/Misuse.cmake)

file(GLOB folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */tests.cmake)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  if(NOT PAR_TEST_ONLY OR folder IN_LIST PAR_TEST_ONLY)
    include(${folder}/tests.cmake)
  endif()
endforeach()
