# The mistakes here would fault a GPU, so only a plain compiler builds them.
par_only_on_simulator()
par_test_suite(simulator SOURCES loops.cpp kernels.cpp porting.cpp promises.cpp)
par_test_program(simulated simulated.cpp)

par_expect(simulator.stale_read PROGRAM simulated ARGS read FAILS
           OUTPUT "before the loop" "array \"values\"" "kept across the loop at [^ ]*simulated.cpp" "then used")
par_expect(simulator.stale_write PROGRAM simulated ARGS write FAILS OUTPUT "still reads 7" "then written through")
par_expect(simulator.stale_read_in_graph PROGRAM simulated ARGS graph read FAILS
           OUTPUT "a vector in a graph" "kept across the loop at [^ ]*simulated.cpp" "then used")
par_expect(simulator.stale_write_in_graph PROGRAM simulated ARGS graph write FAILS OUTPUT "still reads 8" "then written through")
par_expect(simulator.stale_pointer_in_graph PROGRAM simulated ARGS graph pointer FAILS OUTPUT "then written through")
par_expect(simulator.stale_read_in_nest PROGRAM simulated ARGS nest FAILS OUTPUT "kept across the loop" "then used")
par_expect(simulator.fresh_pointer PROGRAM simulated ARGS fresh OUTPUT "reads 8" ABSENT "kept across")
par_expect(simulator.mistake PROGRAM simulated ARGS mistake FAILS OUTPUT "par: the body allocates" ABSENT "went on")
par_expect(simulator.seed PROGRAM simulated ARGS order ENV PAR_SIM_SEED=1 OUTPUT "order: 0 1 5 3 7 2 6 4")
par_expect(simulator.other_seed PROGRAM simulated ARGS order ENV PAR_SIM_SEED=2 OUTPUT "order:" ABSENT "0 1 5 3 7 2 6 4")
par_expect(simulator.bad_seed PROGRAM simulated ARGS order ENV PAR_SIM_SEED=x FAILS OUTPUT "PAR_SIM_SEED is \"x\"")
par_expect(simulator.lanes PROGRAM simulated ARGS order ENV PAR_SIM_WARP_SIZE=64 OUTPUT "64 lanes")
par_expect(simulator.bad_lanes PROGRAM simulated ARGS order ENV PAR_SIM_WARP_SIZE=48 FAILS OUTPUT "one of 32, 64")
