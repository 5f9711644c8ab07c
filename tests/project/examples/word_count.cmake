# The same words, as different programs save them.
set(texts ${CMAKE_CURRENT_LIST_DIR}/texts)
par_expect(example.word_count PROGRAM word_count
           ARGS ${texts}/windows.txt ${texts}/plain.txt ${texts}/empty.txt ${texts}/typeset.txt ${texts}/utf16.txt
           OUTPUT "7 different words\n  8 café\n  8 the\n  4 The\n  4 and\n  4 bar\n  4 door\n  4 s\n" "results agree")
par_expect(example.word_count.empty PROGRAM word_count ARGS ${texts}/empty.txt OUTPUT "\n0 different words" "results agree")
par_expect(example.word_count.other_encoding PROGRAM word_count ARGS ${texts}/latin1.txt DEVICES cpu FAILS
           OUTPUT "latin1.txt is neither UTF-8")
par_expect(example.word_count.mixed_accents PROGRAM word_count ARGS ${texts}/mixed_accents.txt DEVICES cpu FAILS
           OUTPUT "store accents in two ways")
