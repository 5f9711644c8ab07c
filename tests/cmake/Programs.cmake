# Tests of whole programs: their output, their exit status and the environment that they read.

# par_test_program(<name> <sources>...) makes <name>_host and <name>_gpu from files of the calling folder.
function(par_test_program name)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_LIST_DIR}/ OUTPUT_VARIABLE sources)
  foreach(build IN LISTS par_builds)
    add_executable(${name}_${build})
    par_test_sources(${name}_${build} ${build} ${sources})
  endforeach()
endfunction()

# par_expect(<name> PROGRAM <program> [ARGS <words>...] [ENV <X=y>...] [DEVICES cpu sim gpu] [FAILS]
#            OUTPUT <patterns>... [ABSENT <patterns>...])
# Runs a test program or an example on each device. The patterns are matched against both of its streams.
function(par_expect name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "FAILS" "PROGRAM" "ARGS;ENV;DEVICES;OUTPUT;ABSENT")
  foreach(build IN LISTS par_builds)
    set(target ${arg_PROGRAM}_${build})
    if(NOT TARGET ${target} AND (build STREQUAL "gpu" OR PAR_CHOSEN_BACKEND STREQUAL "cpu"))
      set(target ${arg_PROGRAM})
    endif()
    if(NOT TARGET ${target})
      continue()
    endif()
    foreach(device IN LISTS par_devices_${build})
      if(arg_DEVICES AND NOT device IN_LIST arg_DEVICES AND NOT build IN_LIST arg_DEVICES)
        continue()
      endif()
      set(folder ${CMAKE_CURRENT_BINARY_DIR}/runs/${name}.${device})
      file(MAKE_DIRECTORY ${folder})
      add_test(NAME ${name}.${device} WORKING_DIRECTORY ${folder}
               COMMAND ${CMAKE_COMMAND} "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}" -DPROGRAM=$<TARGET_FILE:${target}>
                       "-DARGS=${arg_ARGS}" -DFAILS=${arg_FAILS} "-DOUTPUT=${arg_OUTPUT}" "-DABSENT=${arg_ABSENT}"
                       -DBUILD=${build} -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Expect.cmake)
      set_tests_properties(${name}.${device} PROPERTIES ENVIRONMENT "PAR_DEVICE=${device};${par_test_environment};${arg_ENV}" LABELS ${device}
                                                        ${par_without_gpu} TIMEOUT 600)
    endforeach()
  endforeach()
endfunction()
