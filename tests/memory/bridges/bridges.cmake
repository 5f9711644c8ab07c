set(sources "")
set(libraries "")

foreach(bridge "opencv;OpenCV::imgproc" "dlpack;dlpack::dlpack" "eigen;Eigen3::Eigen" "photo;picture_files")
  list(POP_FRONT bridge name library)
  if(TARGET ${library})
    list(APPEND sources ${name}.cpp)
    list(APPEND libraries ${library})
  else()
    par_skipped_test(bridges.${name} "this build has no ${library}")
  endif()
endforeach()
if(sources)
  par_test_suite(bridges SOURCES ${sources} LIBRARIES ${libraries})
endif()
if(TARGET OpenCV::imgproc AND TARGET dlpack::dlpack)
  include(${CMAKE_CURRENT_LIST_DIR}/misuse/types.cmake)
endif()

if(NOT PAR_HAS_MPI OR NOT MPIEXEC_EXECUTABLE)
  par_skipped_test(bridges.mpi "MPI is not installed")
  return()
endif()

# Open MPI's switches for a small machine, on shared memory alone. The sanitizers see only half of what it does.
set(on_one_machine OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                   PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
                   OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
                   OMPI_MCA_plm=isolated OMPI_MCA_mpi_yield_when_idle=1 PAR_THREADS=2
                   ASAN_OPTIONS=detect_leaks=0 TSAN_OPTIONS=ignore_noninstrumented_modules=1:detect_deadlocks=0)

par_test_program(test_mpi mpi.cpp)
foreach(build IN LISTS par_builds)
  target_link_libraries(test_mpi_${build} PRIVATE test_support MPI::MPI_CXX)
  foreach(device IN LISTS par_devices_${build})
    add_test(NAME bridges.mpi.${device}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:test_mpi_${build}> --warn NoAssertions)
    set(added bridges.mpi.${device})
    if(TARGET heat_mpi AND (build STREQUAL "gpu" OR PAR_CHOSEN_BACKEND STREQUAL "cpu"))
      add_test(NAME example.heat_mpi.${device}
               COMMAND ${CMAKE_COMMAND} -DALONE=$<TARGET_FILE:heat> -DSHARED=$<TARGET_FILE:heat_mpi>
                       "-DLAUNCHER=${MPIEXEC_EXECUTABLE};${MPIEXEC_NUMPROC_FLAG}" -P ${CMAKE_CURRENT_LIST_DIR}/SameField.cmake)
      list(APPEND added example.heat_mpi.${device})
    endif()
    set_tests_properties(${added} PROPERTIES ENVIRONMENT "PAR_DEVICE=${device};${on_one_machine}" LABELS ${device}
                         ${par_without_gpu} TIMEOUT 120)
  endforeach()
endforeach()
