par_test_suite(results OPTIMISED SOURCES atomics.cpp extremes.cpp random.cpp reductions.cpp)
