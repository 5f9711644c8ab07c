# A program of its own, because PAR_CHECKED changes what an array's members compile to.
par_test_suite(kernels_checked DEFINITIONS PAR_CHECKED=1)
