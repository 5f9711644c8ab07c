par_test_suite(regions SOURCES regions.cpp jobs.cpp)
# More threads than cores, so that some come late to a loop.
par_suite_again(regions cpu many_threads ENV PAR_THREADS=7)
# By itself, so that the queue's growth is the first thing to ask for the device's memory limit.
par_suite_again(regions sim first_growth FILTER "one job may push*")
