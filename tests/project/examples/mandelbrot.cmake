par_expect(example.mandelbrot PROGRAM mandelbrot ARGS 200 100 OUTPUT "Wrote mandelbrot.pgm" "results agree")
par_expect(example.mandelbrot.bad_file PROGRAM mandelbrot ARGS 8 8 missing/out.pgm DEVICES cpu FAILS
           OUTPUT "cannot write missing/out.pgm")
