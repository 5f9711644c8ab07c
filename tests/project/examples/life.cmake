par_expect(example.life PROGRAM life ARGS 8 30 OUTPUT "█" "18 cells after 8 generations")
