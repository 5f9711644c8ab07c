par_expect(example.vector_add PROGRAM vector_add ARGS 100003 OUTPUT "par +1 . 2 = 3" "results are equal")
par_expect(example.vector_add.bad_size PROGRAM vector_add ARGS 1e9 DEVICES cpu FAILS OUTPUT "whole number from 1")
