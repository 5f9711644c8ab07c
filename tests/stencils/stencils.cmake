par_test_suite(stencils SOURCES steps.cpp rules.cpp)
