"""PyTorch's softmax and layer norm, on the shapes of gpu/nested.cu."""
from harness import is_wanted, measure

try:
    import torch
except ImportError:
    raise SystemExit(0) from None

COUNT = 1 << 27
for width in (32, 1024, 32768) if torch.cuda.is_available() else ():
    u = torch.randint(0, 4, (COUNT // width, width), device="cuda", dtype=torch.float32)
    for work, run, total in (
            ("softmax", lambda: torch.softmax(u, 1), torch.sum),
            ("layer norm", lambda: torch.nn.functional.layer_norm(u, (width,)), lambda row: row.square().mean())):
        if is_wanted(work):
            measure(work, width, 8 * COUNT, "PyTorch", run, torch.cuda.synchronize,
                    lambda _: abs(total(run()[-1]).item() - 1) < 1e-3)
