par_misuse_tests(range-v3::range-v3)
