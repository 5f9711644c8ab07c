par_expect(example.path_tracer PROGRAM path_tracer ARGS 48 2 OUTPUT "Wrote path_tracer.pgm" "results agree")
