# What the build says of a toolchain or a card that par cannot use. Scripts stand for nvcc and nvidia-smi.
if(NOT UNIX OR CMAKE_CROSSCOMPILING OR NOT "host" IN_LIST par_builds)
  return()
endif()

# The environment tells the stand-ins what to be. `auto` has to fall back with that reason, and `cuda` to stop with it.
function(par_obstacle name reason)
  foreach(backend auto cuda)
    set(test toolchain.${name}.${backend})
    add_test(NAME ${test} COMMAND ${CMAKE_COMMAND} -E env "PATH=${CMAKE_CURRENT_FUNCTION_LIST_DIR}:$ENV{PATH}" ${ARGN}
                                  ${CMAKE_COMMAND} -DPAR_BACKEND=${backend} -DROOT=${PROJECT_SOURCE_DIR}
                                  -DCMAKE_CUDA_COMPILER=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/nvcc
                                  -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Decide.cmake)
    set(wanted "building for cpu .${reason}")
    if(backend STREQUAL "cuda")
      string(REPLACE " " "[ \n]+" wanted "but ${reason}.*-DPAR_BACKEND=cpu")
    endif()
    set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "${wanted}")
  endforeach()
endfunction()

par_obstacle(old_nvcc "this nvcc is 11.8, and C..20 takes 12.0" RELEASE=11.8 CARDS=8.6)
par_obstacle(old_card "this machine's GPU is sm_52, and par starts at sm_60" RELEASE=12.6 CARDS=5.2)
par_obstacle(dropped_card "this machine's GPU is sm_61, and this nvcc starts at sm_75" RELEASE=13.0 CARDS=6.1)
par_obstacle(named_card "CMAKE_CUDA_ARCHITECTURES names sm_50" RELEASE=12.6 CARDS=8.6 CUDAARCHS=50-real)
par_obstacle(new_host "nvcc cannot use its host compiler .unsupported GNU version" RELEASE=12.0 CARDS=8.6 REFUSES_HOST=1)

add_test(NAME toolchain.mixed_cards
         COMMAND ${CMAKE_COMMAND} -E env "PATH=${CMAKE_CURRENT_LIST_DIR}:$ENV{PATH}" RELEASE=12.6 "CARDS=5.2 6.1 12.0"
                 ${CMAKE_COMMAND} -DPAR_BACKEND=auto -DROOT=${PROJECT_SOURCE_DIR} -DCMAKE_CUDA_COMPILER=${CMAKE_CURRENT_LIST_DIR}/nvcc
                 -P ${CMAKE_CURRENT_LIST_DIR}/Decide.cmake)
set_tests_properties(toolchain.mixed_cards PROPERTIES PASS_REGULAR_EXPRESSION "building for cuda.*architectures: 61 90\n")
add_test(NAME toolchain.old_compiler
         COMMAND ${CMAKE_COMMAND} -DPAR_BACKEND=cpu -DROOT=${PROJECT_SOURCE_DIR} -DCMAKE_CXX_COMPILER_ID=GNU
                 -DCMAKE_CXX_COMPILER_VERSION=10.2 -P ${CMAKE_CURRENT_LIST_DIR}/Decide.cmake)
set_tests_properties(toolchain.old_compiler PROPERTIES PASS_REGULAR_EXPRESSION "version 10.2, and par needs 11")
