par_test_suite(driver BUILDS host SOURCES choices.cpp errors.cpp launches.cpp shapes.cpp)
par_suite_again(driver cpu untuned FILTER [untuned] ENV PAR_TUNE=0)
par_test_suite(memory_driver BUILDS host DEVICES sim SOURCES memory_kinds.cpp)
