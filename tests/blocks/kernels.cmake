par_test_suite(kernels SOURCES barriers.cpp complex.cpp late_waits.cpp launches.cpp numbers.cpp warps.cpp)
par_suite_again(kernels sim 64_lanes ENV PAR_SIM_WARP_SIZE=64 PAR_SIM_SEED=7)
