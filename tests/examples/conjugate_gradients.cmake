par_expect(example.conjugate_gradients PROGRAM conjugate_gradients ARGS 24 OUTPUT "results agree")
