par_expect(example.increment PROGRAM increment OUTPUT ".0 1 2 3 4. becomes .1 2 3 4 5.")
