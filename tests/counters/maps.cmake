par_test_suite(maps SOURCES maps.cpp growing_vectors.cpp)
par_suite_again(maps cpu many_threads ENV PAR_THREADS=7)
