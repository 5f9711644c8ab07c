par_test_suite(arrays)
