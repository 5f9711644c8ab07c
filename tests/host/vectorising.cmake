# Reads the assembly of CPU loops, from this build's compiler and from clang, whose optimiser needs other help.
if(NOT "host" IN_LIST par_builds OR CMAKE_CXX_FLAGS MATCHES "sanitize")
  return()
endif()

# The other arguments go to the compiler.
function(par_expect_assembly name compiler source wanted absent)
  set(arguments -std=c++20 -O3 ${ARGN} -S -o - -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_LIST_DIR}/${source}.cpp)
  add_test(NAME vectorising.${name}.${source}
           COMMAND ${CMAKE_COMMAND} -DPROGRAM=${compiler} "-DARGS=${arguments}" "-DOUTPUT=${wanted}" "-DABSENT=${absent}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/Expect.cmake)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(neon "fadd\tv[0-9]+.4s" "fsub\tv[0-9]+.4s" "fmul\tv[0-9]+.4s" "fdiv\tv[0-9]+.4s" "fadd\tv[0-9]+.2d" "fsub\tv[0-9]+.2d" "fmul\tv[0-9]+.2d")
  par_expect_assembly(neon ${CMAKE_CXX_COMPILER} bodies "${neon}" "")
  par_expect_assembly(neon ${CMAKE_CXX_COMPILER} mathematics "shl\tv[0-9]+.4s" "")
  return()
elseif(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  par_skipped_test(vectorising "it knows only the instructions of Linux on x86-64 and aarch64")
  return()
endif()

# The other arguments are the wider registers that clones have to use.
function(par_expect_packed name compiler)
  set(packed_bodies addps subps mulps divps addpd subpd mulpd)
  set(packed_mathematics pslld)
  foreach(source bodies mathematics)
    list(TRANSFORM packed_${source} PREPEND "\t" OUTPUT_VARIABLE wanted)
    foreach(register IN LISTS ARGN)
      list(TRANSFORM packed_${source} REPLACE ".+" "v\\0\t[^\t]*%${register}" OUTPUT_VARIABLE wide)
      list(APPEND wanted ${wide})
    endforeach()
    par_expect_assembly(${name} ${compiler} ${source} "${wanted}" "vfn?m(add|sub)")
  endforeach()
  # g++ 11 leaves any arithmetic under a branch scalar, unless it has this flag of par::vector_math.
  if(compiler STREQUAL CMAKE_CXX_COMPILER AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
    set(masking -fno-trapping-math)
  endif()
  par_expect_assembly(${name} ${compiler} blocks "vaddps" "" ${masking})
  par_expect_assembly(${name} ${compiler} dot "vmulpd\t[^\t]*%ymm" "" -march=x86-64-v3)
endfunction()

set(registers ymm)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND registers zmm)
endif()
par_expect_packed(own_compiler ${CMAKE_CXX_COMPILER} ${registers})
find_program(PAR_CLANG clang++-19)
mark_as_advanced(PAR_CLANG)
if(PAR_CLANG)
  par_expect_packed(clang ${PAR_CLANG} ymm)
else()
  par_skipped_test(vectorising.clang "clang 19 is not installed")
endif()

# So that the linter and the warnings see it too.
add_library(vectorising_bodies OBJECT)
par_test_sources(vectorising_bodies host ${CMAKE_CURRENT_LIST_DIR}/blocks.cpp ${CMAKE_CURRENT_LIST_DIR}/bodies.cpp
                 ${CMAKE_CURRENT_LIST_DIR}/dot.cpp ${CMAKE_CURRENT_LIST_DIR}/mathematics.cpp)
target_compile_options(vectorising_bodies PRIVATE -O0)
