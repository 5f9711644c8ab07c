par_expect(example.k_means PROGRAM k_means ARGS 10001 4 OUTPUT "centre -(5.9|6.0)" "results agree")
