par_test_suite(clones OPTIMISED BUILDS host DEVICES cpu SOURCES clones.cpp)
par_suite_again(clones cpu switched_off FILTER [switched_off] ENV "PAR_CPU_VECTORS= Off")
