par_expect(example.dense_layer PROGRAM dense_layer ARGS 100 DEVICES gpu OUTPUT "^0 bytes moved" "\n0 of 10000 outputs")
par_expect(example.photo PROGRAM photo ARGS ${PROJECT_SOURCE_DIR}/tests/memory/bridges/pictures/turned.jpg 20
           OUTPUT "Read 8 x 16 pixels of 3 x 8 bits" "turned_resized.png")
par_expect(example.photo.no_picture PROGRAM photo ARGS ${CMAKE_CURRENT_LIST_FILE} DEVICES cpu FAILS
           OUTPUT "libraries.cmake: it is neither a PNG nor a JPEG")

# Python cannot load a library that was built with a sanitizer.
find_program(PAR_PYTHON python3)
mark_as_advanced(PAR_PYTHON)
if(TARGET tensor_loops AND PAR_PYTHON AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  add_test(NAME example.tensors COMMAND ${PAR_PYTHON} ${PROJECT_SOURCE_DIR}/examples/tensors/in_place.py $<TARGET_FILE:tensor_loops>)
  set_tests_properties(example.tensors PROPERTIES ENVIRONMENT PAR_DEVICE=${PAR_CHOSEN_BACKEND})
  if(NOT PAR_TEST_REQUIRE_GPU)
    set_tests_properties(example.tensors PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ;PAR_DEVICE asks for")
  else()
    set_tests_properties(example.tensors PROPERTIES FAIL_REGULAR_EXPRESSION "skipped: ")
  endif()
endif()
