par_expect(example.increment_kernel PROGRAM increment_kernel
           OUTPUT "out of bounds for array \"an_array\" of size 5" "increment_kernel.cpp" "32 threads run"
                  "0 1 2 3 4 becomes 1 2 3 4 5")
par_expect(example.matrix_product PROGRAM matrix_product ARGS 37 OUTPUT "with 0 wrong elements")
par_expect(example.block_reduction PROGRAM block_reduction ARGS 70001 OUTPUT "35000 by halving" "35000 by shuffling")
