# par_add_executable(<target> <sources>...)
#   An executable whose C++ sources are compiled for the chosen back end, linked with par.
# par_target_sources(<target> <sources>...)
#   The same for sources of a target that exists, such as a library. Its other sources stay plain C++.

# CMake needs a language in every directory from the target's up to the top, and only file scope can enable it.
function(_par_enable_language_upward language)
  set(directory "${CMAKE_CURRENT_SOURCE_DIR}")
  while(directory)
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${directory}]] CALL enable_language ${language})")
    get_directory_property(directory DIRECTORY "${directory}" PARENT_DIRECTORY)
  endwhile()
endfunction()

function(par_target_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  # As a property, so that the caller may use either form of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES par::par)

  get_property(backend GLOBAL PROPERTY PAR_CHOSEN_BACKEND)
  string(TOUPPER "${backend}" language)
  set(compiled ${ARGN})
  list(FILTER compiled INCLUDE REGEX "\\.(cpp|cc|cxx|cu|hip)$")
  if(backend STREQUAL "cpu")
    set(language CXX)
  else()
    _par_enable_language_upward(${language})
  endif()
  set_source_files_properties(${compiled} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE ${language})
endfunction()

function(par_add_executable target)
  add_executable(${target})
  par_target_sources(${target} ${ARGN})
endfunction()
