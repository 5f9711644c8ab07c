par_test_suite(objects SOURCES objects.cpp vectors.cpp)
par_on_other_systems(objects)
