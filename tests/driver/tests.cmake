par_test_suite(driver BUILDS host)
