par_test_suite(ordering SOURCES callbacks.cpp graphs.cpp streams.cpp)
