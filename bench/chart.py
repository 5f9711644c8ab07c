"""Draws results as an SVG: for each piece of work, the speed of each peer as a multiple of the baseline's."""
import html

HEADLINES = ["add u8", "increment u8", "add f32", "heat f32", "life u8", "transpose f32"]
BASELINES = ["hand-written", "std::thread"]
COLUMNS, PANEL_WIDTH, LABEL_WIDTH, BAR_WIDTH, ROW = 3, 320, 112, 150, 17


def contests(results):
    """Each work at its largest size, as seconds by peer: the headline work if it was run, and otherwise all."""
    largest = {}
    for line in results:
        largest[line["work"]] = max(largest.get(line["work"], 0), line["size"])
    for work in [work for work in HEADLINES if work in largest] or largest:
        yield work, {line["peer"]: line["seconds"] for line in results
                     if (line["work"], line["size"]) == (work, largest[work]) and line["correct"]
                     and line["peer"] != "device copy"}


def text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y}" {style}>{html.escape(words)}</text>'


def panel(work, seconds):
    baseline = next((peer for peer in BASELINES if peer in seconds), max(seconds, key=seconds.get))
    parts = [text(0, 12, work, 'font-weight="bold"')]
    for row, (peer, time) in enumerate(sorted(seconds.items(), key=lambda item: item[1]), 1):
        y, width = row * ROW + 4, BAR_WIDTH * min(seconds.values()) / time
        colour = "#d9480f" if peer.startswith("par") else "#495057" if peer == baseline else "#adb5bd"
        parts += [text(LABEL_WIDTH - 6, y + 11, peer, 'text-anchor="end"'),
                  f'<rect x="{LABEL_WIDTH}" y="{y}" width="{width:.1f}" height="{ROW - 4}" fill="{colour}"/>',
                  text(LABEL_WIDTH + width + 4, y + 11, f"{seconds[baseline] / time:.2f}×")]
    return "".join(parts)


def draw(results):
    panels = [(work, seconds) for work, seconds in contests(results) if seconds]
    step = (max(len(seconds) for _, seconds in panels) + 2) * ROW
    width, height = COLUMNS * PANEL_WIDTH + 20, 40 + step * -(-len(panels) // COLUMNS)
    device = next((line["device"] for line in results if line["work"] == panels[0][0] and "device" in line), "")
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
             'font-family="sans-serif" font-size="12" fill="#212529">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(12, 22, f"Speed against the dark bar; longer is faster. {device}", 'font-size="14"')]
    for number, (work, seconds) in enumerate(panels):
        x, y = 12 + number % COLUMNS * PANEL_WIDTH, 38 + number // COLUMNS * step
        parts.append(f'<g transform="translate({x} {y})">{panel(work, seconds)}</g>')
    return "\n".join(parts) + "\n</svg>\n"
