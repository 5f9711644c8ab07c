# A program of its own, because PAR_CHECKED changes what an array's members compile to.
par_test_suite(kernels_checked SOURCES bounds.cpp DEFINITIONS PAR_CHECKED=1)
