# Reads the assembly of CPU loops, from this build's compiler and from clang, whose optimiser needs other help.
if(NOT "host" IN_LIST par_builds OR CMAKE_CXX_FLAGS MATCHES "sanitize")
  return()
endif()
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  par_skipped_test(vectorising "it knows only x86-64's instructions, from a native compiler")
  return()
endif()

function(par_expect_packed name compiler)
  set(arguments -std=c++20 -O3 -S -o - -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_LIST_DIR}/bodies.cpp)
  add_test(NAME vectorising.${name}
           COMMAND ${CMAKE_COMMAND} -DPROGRAM=${compiler} "-DARGS=${arguments}"
                   "-DOUTPUT=addps;subps;mulps;divps;addpd;subpd;mulpd" -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/Expect.cmake)
endfunction()

par_expect_packed(own_compiler ${CMAKE_CXX_COMPILER})
find_program(PAR_CLANG clang++-19)
mark_as_advanced(PAR_CLANG)
if(PAR_CLANG)
  par_expect_packed(clang ${PAR_CLANG})
else()
  par_skipped_test(vectorising.clang "clang 19 is not installed")
endif()

# So that the linter and the warnings see it too.
add_library(vectorising_bodies OBJECT)
par_test_sources(vectorising_bodies host ${CMAKE_CURRENT_LIST_DIR}/bodies.cpp)
target_compile_options(vectorising_bodies PRIVATE -O0)
