par_test_suite(loops OPTIMISED SOURCES bodies.cpp fast_path.cpp spaces.cpp standard_library.cpp)

if(TARGET test_loops_gpu AND PAR_CHOSEN_BACKEND STREQUAL "cuda")
  add_library(unchecked OBJECT ${CMAKE_CURRENT_LIST_DIR}/dropped_body.cpp)
  set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/dropped_body.cpp PROPERTIES LANGUAGE CUDA)
  target_include_directories(unchecked PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(unchecked PRIVATE test_support)
  target_link_libraries(test_loops_gpu PRIVATE unchecked)
endif()
