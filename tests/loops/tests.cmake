par_test_suite(loops)
