# Reads the PTX of float_paths.cpp. Consumer cards are 64 times slower with doubles, so only the loops over a table's
# bins may do arithmetic in them. An addition that misses shared memory converts its term, for the cache to add.
execute_process(COMMAND ${COMPILER} ${ARGS} -std=c++20 --extended-lambda --expt-relaxed-constexpr -x cu -ptx -o - -arch=sm_86
                        -I${CMAKE_CURRENT_LIST_DIR}/../../include ${CMAKE_CURRENT_LIST_DIR}/float_paths.cpp
                OUTPUT_VARIABLE ptx COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\\.(entry|func) [^\n]*|\t(add|sub|mul|div|fma|setp|min|max|cvt|atom\\.shared)[.a-z0-9]*\\.f64" lines "${ptx}")
set(over_bins 0)
foreach(line IN LISTS lines)
  if(line MATCHES "^\\.")
    set(kernel "${line}")
  elseif(kernel MATCHES "find_bin_start|add_totals")
    math(EXPR over_bins "${over_bins} + 1")
  elseif(kernel MATCHES "__c99_")
    # The toolkit's own conversions of complex numbers, which nothing calls.
  elseif(NOT (kernel MATCHES "add_weight" AND line MATCHES "cvt"))
    message(FATAL_ERROR "${line} in ${kernel}")
  endif()
endforeach()
if(over_bins EQUAL 0)
  message(FATAL_ERROR "The loops over bins use doubles, and this test has not seen them")
endif()
