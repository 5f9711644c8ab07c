# Programs that must not compile. Each starts with what the compiler's first error has to say:
#   // error: <text>        for every compiler
#   // host error: <text>   for a plain compiler only
#   // gpu error: <text>    for a GPU's compiler only
#   // nvcc error: <text>   for nvcc only
function(par_misuse_tests)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    foreach(build IN LISTS par_builds)
      set(compilers ${build})
      if(build STREQUAL "gpu" AND PAR_CHOSEN_LANGUAGE STREQUAL "CUDA")
        set(compilers "gpu|nvcc")
      endif()
      file(STRINGS ${source} wanted REGEX "^// ((${compilers}) )?error: " LIMIT_COUNT 1)
      if(NOT wanted)
        continue()
      endif()
      string(REGEX REPLACE "^// [a-z ]*error: " "" wanted "${wanted}")
      set(target misuse_${name}_${build})
      add_library(${target} OBJECT EXCLUDE_FROM_ALL)
      par_test_sources(${target} ${build} ${source})
      target_link_libraries(${target} PRIVATE ${ARGN})
      set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR OFF EXPORT_COMPILE_COMMANDS OFF)
      add_test(NAME misuse.${name}.${build}
               COMMAND ${CMAKE_COMMAND} -DPROGRAM=${CMAKE_COMMAND} "-DARGS=--build;${PROJECT_BINARY_DIR};--target;${target}"
                       -DFAILS=ON "-DFIRST_ERROR=${wanted}" -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Expect.cmake)
      set_tests_properties(misuse.${name}.${build} PROPERTIES RESOURCE_LOCK build_tree LABELS misuse)
    endforeach()
  endforeach()
endfunction()
