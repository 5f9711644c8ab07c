find_program(PAR_GDB gdb)
mark_as_advanced(PAR_GDB)
execute_process(COMMAND ${PAR_GDB} -batch -nx -ex "python 0" RESULT_VARIABLE lacks_python OUTPUT_QUIET ERROR_QUIET)
if(NOT PAR_GDB OR lacks_python OR CMAKE_CROSSCOMPILING OR NOT "host" IN_LIST par_builds)
  par_skipped_test(gdb_printers "it needs gdb with Python, and a build for the host")
  return()
endif()
add_executable(printed)
par_test_sources(printed host ${CMAKE_CURRENT_LIST_DIR}/printed.cpp)
target_compile_options(printed PRIVATE -O0 -g $<$<CXX_COMPILER_ID:Clang>:-fstandalone-debug>)

set(commands -batch -nx -x ${PROJECT_SOURCE_DIR}/tools/gdb/par_printers.py -ex "break stop" -ex run -ex up -ex "info locals" -ex continue)
set(wanted
    "table = par::array of 2 x 3 = ..0, 0. = 1, .0, 1. = 2, .0, 2. = 3, .1, 0. = 4, .1, 1. = 5, .1, 2. = 6.\n"
    "column = par::view of 2 = .2, 5.\n" "away = par::array of 4, not read on the host" "kept = par::vector of 2 = .7, 8.\n"
    "sent = par::vector of 2, not read on the host" "words = par::hash_map of 2" "\"short\". = 1" "\"a longer word\". = 2"
    "numbers = par::hash_set of 2 = .0, -5.\n" "cells = par::hash_set of 1 = ..x = 3, y = 4..\n"
    "filled = par::hash_set, not read on the host" " 0 bytes moved")
add_test(NAME gdb_printers COMMAND ${CMAKE_COMMAND} -DPROGRAM=${PAR_GDB} "-DARGS=${commands};$<TARGET_FILE:printed>" "-DOUTPUT=${wanted}"
                                   -P ${PROJECT_SOURCE_DIR}/tests/cmake/Expect.cmake)
set_tests_properties(gdb_printers PROPERTIES ENVIRONMENT "PAR_DEVICE=sim;ASAN_OPTIONS=detect_leaks=0;${par_test_environment}")
