par_test_suite(many_results SOURCES lines.cpp segments.cpp)
