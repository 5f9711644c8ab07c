par_test_suite(arrays SOURCES coherence.cpp host_pointers.cpp making.cpp)
