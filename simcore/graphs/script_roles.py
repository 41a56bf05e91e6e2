"""What a script does to its graph after writing it. Each call that gives roles or changes arrows is read or refused."""

from collections.abc import Iterator

from lark import Token

from simcore.graphs.diagram import Role
from simcore.graphs.scripts import Argument, Script

Given = tuple[Token, Role, list[str]]
SETTERS: dict[str, Role] = {
    "exposures": "exposure",
    "outcomes": "outcome",
    "latents": "latent",
    "adjustedNodes": "adjusted",
}
DOWHY_ARGUMENTS: dict[str, Role] = {"treatment": "exposure", "outcome": "outcome"}
ADJUSTERS = ("control_for", "adjust_for", "ggdag_adjust")
ASSIGNMENTS = ("<-", "<<-", "=")
CHANGERS = (
    *("dag_prune", "dag_saturate", "update_dag", "update_dag_data"),  # ggdag's
    *("add_edge", "add_edges_from", "add_node", "add_nodes_from"),  # methods of networkx and its like
    *("remove_edge", "remove_edges_from", "remove_node", "remove_nodes_from"),
)
# These return another graph, which matters only if it takes the place of the one that we read.
DERIVERS = (
    *("ancestorGraph", "backDoorGraph", "canonicalize", "equivalenceClass", "moralize", "orientPDAG", "toMAG"),
    *("measurementPart", "structuralPart", "node_canonical", "node_equivalent_dags", "node_equivalent_class"),
)


def roles(script: Script) -> list[Given]:
    """In the script's order."""
    _refuse_changes(script)
    return sorted([*_set(script), *_adjusted(script), *_dowhy(script)], key=lambda given: given[0].start_pos or 0)


def notes(script: Script) -> list[str]:
    """On the sets that ggdag's plots and questions condition on, which leave the graph as it was."""
    return [
        f"Line {script.source.line(name)}: {name}= is not read. To adjust, click the variable, or use control_for()."
        for name, after in zip(script.tokens, script.tokens[1:], strict=False)
        if name in ("adjust_for", "controlling_for") and after == "="
    ][:1]


def _is_piped(script: Script, call: int) -> bool:
    before = "".join(script.tokens[max(call - 8, 0) : call]).removesuffix("ggdag::").removesuffix("dagitty::")
    return before.endswith(("|>", "%>%", "%<>%"))


def _replaces_graph(script: Script, call: int) -> bool:
    """As in `g |> f()`, `f(dagitty("…"))` and `g <- f(g)`."""
    inside = [token for argument in script.arguments(call) for token in argument.value]
    before = [token for token in script.tokens[max(call - 5, 0) : call] if token not in ("dagitty", "ggdag", ":")]
    reassigns = len(before) > 1 and before[-1] in ASSIGNMENTS and before[-2] in inside[:1]
    return _is_piped(script, call) or reassigns or any(token in ("dagitty", "dagify") for token in inside)


def _refuse_changes(script: Script) -> None:
    for call in script.calls("setVariableStatus"):
        raise script.source.error(script.tokens[call], 'this call is not read. Write, for one, latents(g) <- "U".')
    for call, token in enumerate(script.tokens[:-1]):
        name = token.rpartition(".")[2]
        if script.tokens[call + 1] != "(":
            continue
        if name in CHANGERS or (name in DERIVERS and _replaces_graph(script, call)):
            problem = f"{name}() changes the graph, and the script is not run. Take it out, or paste the changed graph."
            raise script.source.error(token, problem)


def _set(script: Script) -> Iterator[Given]:
    """dagitty's `exposures(g) <- "X"` and its like."""
    tokens = script.tokens
    for call in script.calls(*SETTERS):
        place, after = tokens[call], script.after_brackets(call + 1)
        end = script.after_brackets(after) if tokens[after : after + 1] == ["["] else after
        assigned = end < len(tokens) and tokens[end] in ASSIGNMENTS and tokens[end + 1 : end + 2] != ["="]
        if (assigned and end != after) or tokens[max(call - 2, 0) : call] == ["-", ">"]:
            raise script.source.error(place, f'this way of setting {place} is not read. Write {place}(g) <- "X".')
        if assigned:
            last = script.after_brackets(end + 2) if tokens[end + 2 : end + 3] == ["("] else end + 2
            yield place, SETTERS[place], script.names(Argument(place, tokens[end + 1 : last]))


def _adjusted(script: Script) -> Iterator[Given]:
    """ggdag's `control_for(g, "Z")` and its like, whose graph may come down a pipe."""
    first = None
    for call in script.calls(*ADJUSTERS):
        place, arguments = script.tokens[call], script.arguments(call)
        unnamed = [argument for argument in arguments if not argument.name and argument.value not in (["."], ["_"])]
        graph_is_first = not _is_piped(script, call) and all(argument.name != ".tdy_dag" for argument in arguments)
        given = [argument for argument in arguments if argument.name == "var"] or unnamed[1 if graph_is_first else 0 :]
        if not given and place == "ggdag_adjust":  # it draws what is adjusted already
            continue
        names = script.names(Argument(place, given[0].value if given else []))
        if first is not None and set(names) != first:
            problem = f"{place}() adjusts for other variables than an earlier call. Keep only the one that you want."
            raise script.source.error(place, problem)
        if len(given) > 1 and given[1].strings:
            raise script.source.error(place, f'{place}() takes its names together, as c("A", "B").')
        first = set(names)
        yield place, "adjusted", names


def _dowhy(script: Script) -> Iterator[Given]:
    """`CausalModel(treatment="X")`."""
    for call in script.calls("CausalModel", "dowhy.CausalModel")[:1]:
        for argument in script.arguments(call):
            if argument.name and argument.name in DOWHY_ARGUMENTS and argument.strings:
                yield argument.name, DOWHY_ARGUMENTS[argument.name], argument.strings
