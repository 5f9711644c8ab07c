# Every public header compiles alone. One that needs another library is included first by a test of its own.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/par/*.hpp)
list(FILTER headers EXCLUDE REGEX "/(ranges|thrust|opencv|dlpack|mpi|eigen)\\.hpp$")
if("host" IN_LIST par_builds)
  add_test(NAME headers_alone COMMAND ${par_check_with_host} -I${PROJECT_SOURCE_DIR}/include -x c++-header ${headers})
  set_tests_properties(headers_alone PROPERTIES LABELS misuse)
endif()
if("host" IN_LIST par_builds AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_test(NAME headers_without_extensions
           COMMAND ${par_check_with_host} -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_LIST_DIR}/without_extensions.cpp)
  set_tests_properties(headers_without_extensions PROPERTIES LABELS misuse)
endif()
