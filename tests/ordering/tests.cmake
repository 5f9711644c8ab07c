par_test_suite(ordering)
