par_test_suite(memory SOURCES kinds.cpp borrowing.cpp device_pointers.cpp files.cpp handing_back.cpp)
par_on_other_systems(memory)
par_long_test(memory large_file cpu)

par_only_on_simulator()
par_test_program(touch_managed touch_managed.cpp)
par_expect(memory.touch_managed PROGRAM touch_managed ENV PAR_SIM_PROFILE=discrete OUTPUT "touched during a kernel")
foreach(profile jetson WSL)
  par_expect(memory.touch_managed.${profile} PROGRAM touch_managed ENV PAR_SIM_PROFILE=${profile} FAILS
             OUTPUT "touched after a wait" "while a kernel was running" ABSENT "touched during")
endforeach()
par_expect(memory.bad_profile PROGRAM touch_managed ENV PAR_SIM_PROFILE=phone FAILS OUTPUT "discrete, jetson, windows")
