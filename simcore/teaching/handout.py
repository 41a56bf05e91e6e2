"""What a visitor takes away from a study: figures, a handout, and the lines that reproduce its numbers."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from html import escape
from typing import Any

import pandas as pd

from simcore.graphs.diagram import Diagram
from simcore.graphs.writer import write_graph
from simcore.lessons.double_robust.study import DoubleRobust
from simcore.render.figure import Figure
from simcore.runtime.folders import PACKAGE
from simcore.teaching.markup import COVERAGE_LINK

ALWAYS_STATED = ("n", "replicates", "seed")
COMMANDS = {"Table2": "table2", "DoubleRobust": "double-robust", "OwnGraph": "dag -"}
KEYS = {
    "Table2": ("confounded", "n", "term"),
    "DoubleRobust": ("n", "propensity", "outcome", "estimator"),
    "OwnGraph": ("n", "term", "verdict"),
}
PRINTED = ("replicates", "coverage", "bias", "empirical_sd", "rmse")  # pandas would hide most of the whole summary
STYLE = """
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.45 system-ui, sans-serif; color: #222;
  background: white; --st-background-color: white; }
svg.marks { max-width: 100%; height: auto; } pre { white-space: pre-wrap; background: #f3f3f3; padding: 0.6rem; }
.nl-table { margin-top: 1rem; font-size: 0.75rem; }
.nl-table th, .nl-table td { padding-inline: 0.3rem; white-space: normal; }
"""


@dataclass(frozen=True)
class Takeaway:
    title: str
    aim: str
    process: str
    estimand: str
    methods: str
    study: Any
    results: str  # HTML
    figures: Sequence[Figure]
    estimates: Callable[[], pd.DataFrame]
    picture: str = ""  # the graph, as SVG
    stan: str = ""  # the kind of Stan job, if that is how the study is run

    @property
    def estimate_rows(self) -> int:
        extra = ("intercept", "sigma") if self.stan else ()
        return self.study.datasets * (self.study.estimates_per_dataset + len(extra))

    def settings(self) -> dict[str, Any]:
        """Those that a reader needs: the size, the seed, and whatever is not at its default."""
        stated = (*ALWAYS_STATED, *["worlds"] * (self.stan == "calibration"))
        values = {field.name: (getattr(self.study, field.name), field.default) for field in fields(self.study)}
        if isinstance(self.study, DoubleRobust):
            values["estimators"] = self.study.estimators, DoubleRobust(design=self.study.design).estimators
        return {name: value for name, (value, default) in values.items() if name in stated or value != default}

    def python(self) -> str:
        def literal(value: object) -> str:
            if isinstance(value, Diagram):
                return "(\n" + "".join(f"        {line!r}\n" for line in write_graph(value).splitlines(True)) + "    )"
            return repr(list(value) if isinstance(value, tuple) else value)

        arguments = "".join(f"    {name}={literal(value)},\n" for name, value in self.settings().items())
        run = "study"
        if self.stan:
            run = f"simcore.run_stan(study{', calibration=True' * (self.stan == 'calibration')})"
        return (
            f"import simcore\n\nstudy = simcore.{type(self.study).__name__}(\n{arguments})\nsummary = "
            f"{run}.summary()\ncolumns = {[*KEYS[type(self.study).__name__], *PRINTED]}\n"
            "print(summary[columns].to_string(index=False))"
        )

    def command(self) -> str:
        """For a POSIX shell."""
        settings = self.settings()
        graph = settings.pop("graph", None)
        words = ["nuisance-lab", "stan" if self.stan else COMMANDS[type(self.study).__name__]]
        words += ["--calibration"] * (self.stan == "calibration")
        for name, value in settings.items():
            text = (",".join(map(str, value)) or "none") if isinstance(value, tuple) else str(value)
            words += [f"--{name.replace('_', '-')}", shlex.quote(text.lower() if name == "confounded" else text)]
        return (f"printf %s {shlex.quote(write_graph(graph))} | " if graph else "") + " ".join(words)

    def handout(self) -> str:
        """One HTML file that needs nothing else."""
        style = (PACKAGE / "ui" / "web" / "style.css").read_text("utf-8") + STYLE
        sections = {
            "Aim": f"<p>{escape(self.aim)}</p>",
            "Process": f"<p>{escape(self.process)}</p>{self.picture}",
            "Estimand": f"<p>{escape(self.estimand)}</p>",
            "Methods": f"<p>{escape(self.methods)}</p>",
            "Results": self.results + "".join(f"<p>{figure.svg()}</p>" for figure in self.figures),
            "Seed": f"<p>The seed is {self.study.seed}. Either of these reproduces the numbers.</p>"
            f"<pre>{escape(self.python())}</pre><pre>{escape(self.command())}</pre>",
        }
        body = "".join(f"<h2>{name}</h2>{html}" for name, html in sections.items())
        body = body.replace(COVERAGE_LINK, "Coverage")  # the glossary does not travel with the file
        return (
            '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
            f"<title>{escape(self.title)}</title><style>{style}</style><main><h1>{escape(self.title)}</h1>{body}"
            "<p><small>Made with Nuisance Lab.</small></p></main></html>"
        )
