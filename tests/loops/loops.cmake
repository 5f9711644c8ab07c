par_test_suite(loops OPTIMISED SOURCES bodies.cpp dropped_body.cpp fast_path.cpp spaces.cpp)
