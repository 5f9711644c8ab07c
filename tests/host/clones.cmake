par_test_suite(clones OPTIMISED BUILDS host DEVICES cpu SOURCES clones.cpp ../blocks/late_waits.cpp)
par_suite_again(clones cpu switched_off FILTER [switched_off] ENV "PAR_CPU_VECTORS= Off")
# Where the build itself may fuse a multiplication and an addition, the compiler decides anew for each loop.
if(TARGET test_clones_host AND CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  target_compile_options(test_clones_host PRIVATE -ffp-contract=off)
endif()
