"""The speed-ups as an SVG dot plot on a log scale."""

from math import log2

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")
LEFT, STEP, ROW, TOP = 250, 64, 24, 70
TICKS = (0.25, 0.5, 1, 2, 4, 8, 16, 32)


def chart(speedups, labels):
    def x(ratio):
        return round(LEFT + STEP * log2(min(max(ratio, TICKS[0]), TICKS[-1]) / TICKS[0]), 1)

    bottom = TOP + ROW * len(speedups)
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="16" y="24" font-weight="bold">translate: speed-up over the faster of llm-rosetta and litellm</text>',
    ]
    for position, (label, colour) in enumerate(zip(labels, COLOURS, strict=True)):
        at = 22 + 160 * position
        parts.append(f'<circle cx="{at}" cy="44" r="5" fill="{colour}"/><text x="{at + 10}" y="48">{label}</text>')
    for tick in TICKS:
        stroke = "#333" if tick in (1, 4) else "#ddd"
        note = {1: " (even)", 4: " (goal)", TICKS[-1]: "+"}.get(tick, "")
        parts.append(f'<path d="M{x(tick)} {TOP - 8}V{bottom}" stroke="{stroke}"/>')
        parts.append(f'<text x="{x(tick)}" y="{bottom + 18}" text-anchor="middle">{tick}x{note}</text>')
    for row, (name, ratios) in enumerate(speedups.items()):
        y = TOP + ROW * row + 6
        parts.append(f'<text x="{LEFT - 14}" y="{y + 4}" text-anchor="end">{name}</text>')
        parts += [
            f'<circle cx="{x(ratio)}" cy="{y}" r="5" fill="{colour}" opacity="0.85"/>'
            for ratio, colour in zip(ratios, COLOURS, strict=True)
        ]
    size = f'width="{x(TICKS[-1]) + 36:.0f}" height="{bottom + 32}"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">', *parts, "</svg>\n"]
    )
