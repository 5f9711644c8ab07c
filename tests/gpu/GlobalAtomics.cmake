# Reads the PTX of global_atomics.cpp. Its atomics are all on arrays, and nvcc 12.0 would send some to shared memory
# but for the mend in is_shared_address.
execute_process(COMMAND ${COMPILER} ${ARGS} -std=c++20 --extended-lambda --expt-relaxed-constexpr -x cu -ptx -o -
                        -I${CMAKE_CURRENT_LIST_DIR}/../../include ${CMAKE_CURRENT_LIST_DIR}/global_atomics.cpp
                OUTPUT_VARIABLE ptx COMMAND_ERROR_IS_FATAL ANY)
if(ptx MATCHES "(atom|red)\\.shared" OR NOT ptx MATCHES "atom\\.global")
  message(FATAL_ERROR "An atomic on an array has to go to global memory")
endif()
