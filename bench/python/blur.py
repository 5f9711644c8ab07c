"""CuPy's filters, on the image of gpu/stencils.cu."""
from harness import is_wanted, measure

try:
    import cupy
    from cupyx.scipy import ndimage
except ImportError:
    raise SystemExit(0) from None

if is_wanted("blur 4K") and cupy.cuda.is_available():
    image = cupy.random.randint(0, 256, (2160, 3840, 3)).astype(cupy.uint8)
    half_done, blurred = cupy.empty_like(image), cupy.empty_like(image)
    weights = cupy.array([1, 4, 6, 4, 1], dtype=cupy.float32) / 16
    square = cupy.outer(weights, weights)[:, :, None]

    def at_once():
        ndimage.correlate(image, square, output=blurred, mode="mirror")

    def axis_by_axis():
        ndimage.correlate1d(image, weights, axis=0, output=half_done, mode="mirror")
        ndimage.correlate1d(half_done, weights, axis=1, output=blurred, mode="mirror")

    def is_right(run):
        blurred.fill(0)
        run()
        return abs(float((image[7:12, 7:12] * square)[:, :, 1].sum()) - int(blurred[9, 9, 1])) <= 2

    for peer, run in ("CuPy", at_once), ("CuPy, axis by axis", axis_by_axis):
        measure("blur 4K", 2160 * 3840, 2 * image.size, peer, run, cupy.cuda.runtime.deviceSynchronize, is_right)
