par_test_suite(maps SOURCES maps.cpp growing_vectors.cpp)
par_long_test(maps million_keys cpu)
