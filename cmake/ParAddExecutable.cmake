# par_add_executable(<target> <sources>...)
#   An executable whose C++ sources are compiled for the chosen back end, linked with par.
# par_target_sources(<target> <sources>...)
#   The same for sources of a target that exists, such as a library. Its other sources stay plain C++.

function(par_target_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  # As a property, so that the caller may use either form of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES par::par)

  get_property(backend GLOBAL PROPERTY PAR_CHOSEN_BACKEND)
  get_property(language GLOBAL PROPERTY PAR_CHOSEN_LANGUAGE)
  set(compiled ${ARGN})
  list(FILTER compiled INCLUDE REGEX "\\.(cpp|cc|cxx|cu|hip)$")
  if(backend STREQUAL "hip")
    _par_use_hip(${target} ${language})
  endif()
  set_source_files_properties(${compiled} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE ${language})
endfunction()

function(par_add_executable target)
  add_executable(${target})
  par_target_sources(${target} ${ARGN})
endfunction()
