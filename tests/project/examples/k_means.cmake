par_expect(example.k_means PROGRAM k_means ARGS 1001 2 OUTPUT "lies at 12 on its axis" "results agree")
par_expect(example.nearest_neighbours PROGRAM nearest_neighbours ARGS 301 45 OUTPUT "45 of 45 queries" "results agree")
