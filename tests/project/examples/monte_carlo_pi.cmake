par_expect(example.monte_carlo_pi PROGRAM monte_carlo_pi ARGS 200001 OUTPUT "pi is about 3.1[345]" "results agree")
