par_misuse_tests()
