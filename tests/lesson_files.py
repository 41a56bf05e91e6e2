"""Lesson files for the tests."""

from itertools import combinations

from tests.support import ROOT

COFFEE = (ROOT / "tests" / "stored" / "lesson-1.md").read_text("utf-8")
MARKUP = ["<img src=//a.test/x onerror=alert(1)>", "![i](//a.test/y) :red[r]", "**b** $x$ :smile: www.a.test"]


def marked_up():
    """Markup in every place that takes an author's words."""
    a, b, c = MARKUP
    return f"""# {b}
- Question: {a} {b}
- Summary: {a} {b}
- Start: tick 1

{a} {b} {{name}} {{open path at untick 1}} [link](javascript:alert(1)) <script>alert(1)</script>

## Graph
```
"{b}" [exposure]; "{a}" [outcome]
"{c}" -> {{"{a}" "{b}"}}; "{b}" -> "{a}"
```
## Tick boxes
### {b}
- Adjust: {c}
### {a}
- No arrow: {b} -> {a}
## Conclusions
### {a}
- When: tick 2

{b} {{name}}
## Guided path
### {a} {b}
- Change: untick 1
- Predict: verdict
- Choice: {a} = total
- Choice: {b} = biased

{a} {{open path}}
## Exercises
### {a} {b}
- Ask: total effect
"""


def longest():
    """Every word on its first screen is as long as it may be."""

    def words(length, start=""):
        return f"{start} Weekly consumption of sugary drinks among adolescents {'and others ' * 60}".strip()[
            :length
        ].strip()

    x, y, *others = (words(100, letter) for letter in "XYABCDE")
    arrows = "\n".join(f'"{name}" -> {{"{x}" "{y}"}}' for name in others)
    boxes = "".join(f"### {words(50, str(i))}\n- Adjust: {name}\n" for i, name in enumerate(others[:3]))
    choices = "".join(f"- Choice: {words(50, str(i))} = {20 * i}% to {20 * i + 20}%\n" for i in range(5))
    return f"""# {words(100)}
## Graph
```
"{x}" [exposure]; "{y}" [outcome]; "{others[3]}" [adjusted]; "{others[4]}" [adjusted]
{arrows}
```
## Tick boxes
{boxes}
## Conclusions
### {words(80)}
- When: tick 1

{words(240).capitalize()}
## Guided path
### {words(200)}
- Change: n = 5000
- Predict: coverage
{choices}
{words(400)}
"""


def largest(binary):
    """At the limits of variables, arrows, boxes and steps."""
    pairs = sorted(combinations(range(30), 2), key=lambda pair: (pair[1] - pair[0], pair))[:100]
    roles = {10: "exposure", 29: "outcome"} | dict.fromkeys(range(9), "adjusted")
    nodes = [f"V{i} [{role}]" for i, role in roles.items()] + [f"V{i} [binary]" for i in range(binary)]
    graph = "\n".join([*nodes, *(f"V{a} -> V{b}" for a, b in pairs)])
    boxes = "".join(f"### Box {i}\n- Adjust: V{i}\n- Arrow: V{i} -> V{i + 1}\n" for i in (9, 15, 20))
    steps = "### What then?\n- Change: n = 5000; tick 1\n- Predict: coverage\n" * 30
    return f"# Large\n## Graph\n```\n{graph}\n```\n## Tick boxes\n{boxes}## Guided path\n{steps}"
