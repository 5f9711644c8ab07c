par_test_suite(kernels)
if(TARGET test_kernels_host)
  add_test(NAME kernels.sim.64_lanes COMMAND test_kernels_host --warn NoAssertions ${par_filter_sim})
  set_tests_properties(kernels.sim.64_lanes PROPERTIES ENVIRONMENT "PAR_DEVICE=sim;PAR_SIM_STRICT=1;PAR_SIM_WARP_SIZE=64;PAR_SIM_SEED=7"
                                                       LABELS sim TIMEOUT 600)
endif()
