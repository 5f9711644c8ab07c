par_test_suite(combinations SOURCES combinations.cpp)
# More threads than teams, so that a team's inner loops are shared.
par_suite_again(combinations cpu many_threads ENV PAR_THREADS=7)
