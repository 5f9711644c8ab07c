par_test_suite(math OPTIMISED SOURCES functions.cpp)
if(MINGW AND TARGET test_math_host)
  target_link_libraries(test_math_host PRIVATE quadmath)
endif()
