par_test_suite(failures)
