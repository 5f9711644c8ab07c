par_test_suite(teams OPTIMISED SOURCES teams.cpp)
# More threads than teams, so that inner loops are shared.
par_suite_again(teams cpu many_threads ENV PAR_THREADS=7)
