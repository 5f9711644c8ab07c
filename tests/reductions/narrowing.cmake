par_test_suite(narrowing SOURCES narrowing.cpp)
