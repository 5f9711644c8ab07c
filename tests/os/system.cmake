par_test_suite(system BUILDS host DEVICES cpu SOURCES cgroup.cpp nodes.cpp)
