par_test_suite(products OPTIMISED SOURCES products.cpp)
