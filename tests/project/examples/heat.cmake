par_expect(example.heat PROGRAM heat ARGS 200 9 OUTPUT "at (25|24.9999) degrees")
