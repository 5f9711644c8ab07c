# par_add_executable(<target> <sources>...)
#   An executable whose C++ sources are compiled for the chosen back end, linked with par.
# par_target_sources(<target> <sources>...)
#   The same for sources of a target that exists, such as a library. Its other sources stay plain C++.

# OpenMP's target gives its flag to C++ sources alone, and par's have become CUDA's. It may be found after they are added.
function(_par_pass_openmp_to_cuda)
  if(TARGET OpenMP::OpenMP_CXX)
    set_property(TARGET OpenMP::OpenMP_CXX APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
                 "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:$<TARGET_PROPERTY:PAR_HAS_SOURCES>>>:$<$<CUDA_COMPILER_ID:NVIDIA>:-Xcompiler=>${OpenMP_CXX_FLAGS}>")
  endif()
endfunction()

# Puts the check for dropped code in front of whatever launcher the target has by the end of its folder.
function(_par_check_nvcc target)
  get_target_property(launcher ${target} CUDA_COMPILER_LAUNCHER)
  if(NOT launcher)
    set(launcher "")
  endif()
  if(NOT launcher MATCHES "ParCheckedNvcc")
    list(PREPEND launcher ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ParCheckedNvcc.cmake --)
    set_target_properties(${target} PROPERTIES CUDA_COMPILER_LAUNCHER "${launcher}")
  endif()
endfunction()

function(par_target_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  # As a property, so that the caller may use either form of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES par::par)
  get_target_property(kind ${target} TYPE)
  if(kind MATCHES "STATIC|OBJECT")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:par::par>)
  endif()

  get_property(backend GLOBAL PROPERTY PAR_CHOSEN_BACKEND)
  get_property(language GLOBAL PROPERTY PAR_CHOSEN_LANGUAGE)
  set(compiled ${ARGN})
  list(FILTER compiled INCLUDE REGEX "\\.(cpp|cc|cxx|cu|hip)$")
  if(backend STREQUAL "hip")
    _par_use_hip(${target} ${language})
  endif()
  if(language STREQUAL "CUDA")
    set_target_properties(${target} PROPERTIES PAR_HAS_SOURCES ON)
    cmake_language(DEFER CALL _par_pass_openmp_to_cuda)
    if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
      cmake_language(EVAL CODE "cmake_language(DEFER CALL _par_check_nvcc ${target})")
    endif()
    if(CMAKE_CXX_FLAGS MATCHES "(^| )-fopenmp( |$)")
      target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:$<$<CUDA_COMPILER_ID:NVIDIA>:-Xcompiler=>-fopenmp>)
    endif()
  endif()
  set_source_files_properties(${compiled} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE ${language})
endfunction()

function(par_add_executable target)
  add_executable(${target})
  par_target_sources(${target} ${ARGN})
endfunction()
