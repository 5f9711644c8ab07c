par_test_suite(many_results OPTIMISED SOURCES lines.cpp segments.cpp)
if(NOT PAR_CHOSEN_BACKEND STREQUAL "cpu")
  par_suite_again(many_results ${PAR_CHOSEN_BACKEND} plain ENV PAR_SHAPE=plain)
endif()
