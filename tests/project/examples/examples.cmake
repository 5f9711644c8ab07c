# Each file here runs one example, small, on every device.
file(GLOB checks CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cmake)
list(REMOVE_ITEM checks ${CMAKE_CURRENT_LIST_FILE})
foreach(check IN LISTS checks)
  include(${check})
endforeach()
