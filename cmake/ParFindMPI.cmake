# Sets PAR_HAS_MPI. The target cannot say, since CMake 3.25 makes it even when it finds nothing.
set(PAR_HAS_MPI NO)
if(NOT CMAKE_CROSSCOMPILING)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's C++ bindings, which the standard has dropped")
  # Its search speaks even when it is told to be quiet.
  set(usual_log_level ${CMAKE_MESSAGE_LOG_LEVEL})
  set(CMAKE_MESSAGE_LOG_LEVEL WARNING)
  find_package(MPI QUIET COMPONENTS CXX)
  set(CMAKE_MESSAGE_LOG_LEVEL ${usual_log_level})
  set(PAR_HAS_MPI ${MPI_CXX_FOUND})
endif()
