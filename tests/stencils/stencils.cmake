par_test_suite(stencils OPTIMISED SOURCES steps.cpp rules.cpp)
