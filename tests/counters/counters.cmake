par_test_suite(counters SOURCES counters.cpp)
