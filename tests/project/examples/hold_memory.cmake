foreach(kind automatic mapped device)
  par_expect(example.hold_memory.${kind} PROGRAM hold_memory ARGS 0.001 ${kind}
             OUTPUT "Before: " "134217 elements is 134217, and [08] bytes" "After: ")
endforeach()
par_expect(example.hold_memory.unified PROGRAM hold_memory ARGS 0.001 unified DEVICES sim OUTPUT "and 0 bytes")
par_expect(example.hold_memory.bad_kind PROGRAM hold_memory ARGS 1 pinned DEVICES cpu FAILS OUTPUT "mapped or device, not")
