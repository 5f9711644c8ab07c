par_test_suite(counters OPTIMISED SOURCES counters.cpp)
