par_test_suite(math OPTIMISED SOURCES functions.cpp)
