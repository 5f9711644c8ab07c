par_test_suite(ordering SOURCES graphs.cpp streams.cpp)
