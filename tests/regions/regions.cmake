par_test_suite(regions SOURCES regions.cpp jobs.cpp)
# More threads than cores, so that some come late to a loop.
par_suite_again(regions cpu many_threads ENV PAR_THREADS=7)
