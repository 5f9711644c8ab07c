par_expect(example.list_devices PROGRAM list_devices OUTPUT "cpu: .* MiB free" "sim: ")
set(squashed "0.268941 0.437823 0.468791 0.48438|0.268941 0.437824 0.468791 0.48438")
par_expect(example.jit_squash PROGRAM jit_squash DEVICES gpu ENV PAR_CACHE=0 OUTPUT "kernel: (${squashed})" "loop: (${squashed})")
par_expect(example.jit_squash PROGRAM jit_squash DEVICES cpu FAILS OUTPUT "only on a GPU, and the current device is cpu")
