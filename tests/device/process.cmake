par_test_program(scenarios scenarios.cpp)

function(par_scenario name scenario)
  par_expect(process.${name} PROGRAM scenarios ARGS ${scenario} ${ARGN})
endfunction()

par_scenario(unseen_error unseen_error FAILS OUTPUT "negative" "at index 0")
par_scenario(unseen_error_of_thread unseen_error_of_thread DEVICES sim gpu FAILS OUTPUT "negative" "nothing waited")
par_scenario(static_destructor static_destructor OUTPUT "late 42 1")

par_scenario(case_and_spaces settings DEVICES sim ENV "PAR_DEVICE= Sim " "PAR_THREADS= 3" "PAR_PROFILE=Off "
             "PAR_MEMORY_LIMIT=1.5 gb" OUTPUT "device sim, limit 1500000000, threads 3")
par_scenario(limit_in_mebibytes settings DEVICES sim ENV PAR_MEMORY_LIMIT=512M OUTPUT "limit 536870912")
par_scenario(limit_in_gibibytes settings DEVICES sim ENV PAR_MEMORY_LIMIT=2GiB OUTPUT "limit 2147483648")
par_scenario(bad_limit settings DEVICES sim ENV PAR_MEMORY_LIMIT=-1G FAILS OUTPUT "PAR_MEMORY_LIMIT is \"-1G\"" "512M")
par_scenario(bad_device settings DEVICES cpu ENV PAR_DEVICE=tpu FAILS OUTPUT "\"tpu\"" "cpu, sim, auto, cuda or hip")
par_scenario(automatic back_and_forth DEVICES cpu gpu ENV "PAR_DEVICE= Auto" PAR_PROFILE=1 OUTPUT "it ran on cpu because")
par_scenario(numbered_cpu settings DEVICES cpu ENV PAR_DEVICE=cpu:0 OUTPUT "device cpu")
par_scenario(absent_device settings DEVICES cpu ENV PAR_DEVICE=cuda:99 FAILS OUTPUT "asks for cuda:99, but")
par_scenario(bad_threads settings DEVICES cpu ENV PAR_THREADS=0 FAILS OUTPUT "from 1 to")
par_scenario(bad_flag settings DEVICES cpu ENV PAR_PROFILE=maybe FAILS OUTPUT "1, on, true or yes")
par_scenario(bad_shape settings DEVICES gpu ENV PAR_SHAPE=round FAILS OUTPUT "one of plain")
par_scenario(forced_shape settings DEVICES gpu ENV PAR_SHAPE=Plain PAR_PROFILE=1 OUTPUT "result 1" "plain/256")

par_scenario(profile back_and_forth ENV PAR_PROFILE=1 OUTPUT "launches" "scenarios.cpp:[0-9]+ .* 5 ")
par_scenario(profile_advice back_and_forth DEVICES sim gpu ENV PAR_PROFILE=1
             OUTPUT "\"scores\" .4 KiB. went back and forth 4 times" "get.. and set" "16 KiB +20 KiB")
par_scenario(profile_atomics shared_total ENV PAR_PROFILE=1 OUTPUT "add into array \"total\"" "par::sum" "par::accumulate")
par_scenario(profile_vectors vector_each_time DEVICES sim gpu ENV PAR_PROFILE=1 OUTPUT "Keep the data in a par::array")
par_scenario(profile_spill back_and_forth DEVICES sim gpu ENV PAR_PROFILE=1 PAR_MEMORY_LIMIT=1k
             OUTPUT "read it from host memory")

function(par_test_unit name kind compiler)
  add_library(${name}_${build} ${kind})
  par_test_sources(${name}_${build} ${compiler} ${CMAKE_CURRENT_LIST_DIR}/unit.cpp)
  target_compile_definitions(${name}_${build} PRIVATE UNIT=in_${name})
  if(kind STREQUAL "MODULE")
    add_dependencies(many_units_${build} ${name}_${build})
  else()
    target_link_libraries(many_units_${build} PRIVATE ${name}_${build})
  endif()
endfunction()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  par_scenario(cpu_loads_no_driver loaded_libraries DEVICES gpu ENV PAR_DEVICE=cpu OUTPUT "result 1" ABSENT "libcuda\\.so")
  par_scenario(short_program_loads_no_driver loaded_libraries DEVICES gpu ENV PAR_DEVICE=auto OUTPUT "result 1" ABSENT "libcuda\\.so")
  # A sanitizer's own allocator does not survive such a fork.
  if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize" AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    par_scenario(fork_beside_a_thread fork_beside_a_thread DEVICES cpu sim ENV PAR_PROFILE=1 OUTPUT "status 0")
  endif()
  # ThreadSanitizer does not follow a child that starts threads.
  if(CMAKE_CROSSCOMPILING_EMULATOR)
    par_skipped_test(process.fork "qemu 7 crashes when the child of a threaded program starts a thread")
  elseif(NOT CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
    par_scenario(fork_first fork_first OUTPUT "child 1" "status 0" "parent 1")
    par_scenario(fork_later fork_later DEVICES cpu sim OUTPUT "child 1" "status 0" "parent 1")
    # Under LeakSanitizer, the child fails if the workers that it did not inherit had kept anything.
    par_scenario(fork_after_teamwork fork_after_teamwork DEVICES cpu ENV PAR_THREADS=4
                 OUTPUT "before 2048" "child 1" "status 0")
    par_scenario(fork_later fork_later DEVICES gpu OUTPUT "after fork" "status 0" "parent 1")
  endif()

  foreach(build IN LISTS par_builds)
    add_executable(many_units_${build})
    par_test_sources(many_units_${build} host ${CMAKE_CURRENT_LIST_DIR}/many_units.cpp)
    par_test_unit(optimised_unit OBJECT ${build})
    par_test_unit(unoptimised_unit OBJECT ${build})
    par_test_unit(plain_unit OBJECT host)
    par_test_unit(first_library SHARED ${build})
    par_test_unit(second_library SHARED ${build})
    par_test_unit(plugin MODULE ${build})
    target_compile_definitions(many_units_${build} PRIVATE "PLUGIN=\"$<TARGET_FILE_NAME:plugin_${build}>\"")
    target_compile_options(unoptimised_unit_${build} PRIVATE $<IF:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,-Xcompiler=-O0,-O0>)
  endforeach()
  # Each shared library has linked par, and the loader keeps one of each variable.
  set(merged ASAN_OPTIONS=detect_odr_violation=1)
  par_expect(process.many_units PROGRAM many_units DEVICES cpu ENV ${merged} OUTPUT "result 255, then 0 bytes")
  par_expect(process.many_units PROGRAM many_units DEVICES sim gpu ENV ${merged} OUTPUT "result 255, then 4000 bytes")
endif()
