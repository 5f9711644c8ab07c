find_package(OpenMP QUIET COMPONENTS CXX)
if(TARGET OpenMP::OpenMP_CXX)
  list(APPEND libraries OpenMP::OpenMP_CXX)
endif()
