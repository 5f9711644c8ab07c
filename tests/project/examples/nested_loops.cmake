par_expect(example.softmax PROGRAM softmax ARGS 13 301 OUTPUT "results agree")
par_expect(example.page_rank PROGRAM page_rank ARGS 1001 3 OUTPUT "results agree")
par_expect(example.particles PROGRAM particles ARGS 1001 OUTPUT "results agree")
par_expect(example.star_cluster PROGRAM star_cluster ARGS 101 3 OUTPUT "results agree")
