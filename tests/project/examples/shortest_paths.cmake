par_expect(example.shortest_paths PROGRAM shortest_paths ARGS 3000 OUTPUT "\n(29..|3000) vertices can be reached" "results agree")
