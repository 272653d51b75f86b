"""The peers' times as multiples of ours, as an SVG bar chart."""

from html import escape

_LEFT, _WIDTH, _BAR, _GAP = 290, 350, 17, 14


def chart(measured):
    """Each work has its own scale, since the ratios span two orders of magnitude."""
    parts, top = [], 36
    for title, runs in measured.items():
        slowest, ours = max(run.seconds for run in runs.values()), runs["sqlassay"].seconds
        parts.append(f'<text x="10" y="{top + 12}" font-weight="bold">{escape(title)}</text>')
        for name, run in runs.items():
            width, colour = max(_WIDTH * run.seconds / slowest, 1), "#1f6feb" if name == "sqlassay" else "#afb8c1"
            label = f"{run.seconds:.2f} s" + ("" if name == "sqlassay" else f" ({run.seconds / ours:.1f}x)")
            parts += [
                f'<text x="{_LEFT - 6}" y="{top + 12}" text-anchor="end">{name}</text>',
                f'<rect x="{_LEFT}" y="{top + 1}" width="{width:.0f}" height="{_BAR - 3}" fill="{colour}"/>',
                f'<text x="{_LEFT + width + 6:.0f}" y="{top + 12}">{label}</text>',
            ]
            top += _BAR
        top += _GAP
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 {top}" font-family="sans-serif" font-size="12">',
            '<rect width="100%" height="100%" fill="white"/>',
            '<text x="10" y="18">Whole-process time. Shorter is better; each work has its own scale.</text>',
            *parts,
            "</svg>\n",
        ]
    )
