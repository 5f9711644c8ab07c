par_test_suite(results)
