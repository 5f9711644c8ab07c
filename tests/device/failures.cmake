par_test_suite(failures SOURCES assertions.cpp injection.cpp memory_pressure.cpp model.cpp reach.cpp)
par_on_other_systems(failures)
par_long_test(failures model)
par_long_test(failures million)
