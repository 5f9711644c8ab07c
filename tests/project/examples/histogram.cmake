par_expect(example.histogram PROGRAM histogram ARGS 100003 OUTPUT "########" "results agree")
