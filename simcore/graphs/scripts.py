"""Find the graph in a pasted R or Python script. Nothing is run."""

import re
from dataclasses import dataclass

from lark import Token

from simcore.graphs.source import Source, blank, offset

_TOKEN = re.compile(
    r"""(?P<COMMENT>(?:\#|//).* | /\*[\s\S]*?(?:\*/|\Z))
    | (?P<STRING>(?<!\w)r?(?P<quote>\"\"\"|'''|["'])(?:\\[\s\S]|[^\\])*?(?:(?P=quote)|\\?\Z))
    | (?P<NAME>[\w.]+ | `[^`\n]+`)
    | (?P<MARK><<?-|\\?\S)""",
    re.VERBOSE,
)
_WRAPPER = r"(?:strict\s+)?(?:p?dag|digraph|mag|pag)\b[^{}\n]{0,100}\s*\{"
_GRAPH_STRING = re.compile(rf"""r?["']+(?:\s|\\n|\\\n)*(?:{_WRAPPER}|graph\s*\[)""", re.IGNORECASE)
_BARE_GRAPH = re.compile(r"(?:strict\s+)?(?:dag|digraph)(?:\s+\w+)?\s*\{", re.IGNORECASE)


@dataclass(frozen=True)
class Argument:
    name: Token | None
    value: list[Token]

    @property
    def strings(self) -> list[str] | None:
        """The texts of "a", c("a", "b") or ["a"]. None if the value is anything that would have to be run."""
        shape = "".join("s" if token.type == "STRING" else token for token in self.value)
        if not re.fullmatch(r"s|NULL|c\((s(,s)*)?\)|list\(s(,s)*\)|\[s(,s)*,?\]", shape):
            return None
        return [token.removeprefix("r")[1:-1] for token in self.value if token.type == "STRING"]


class Script:
    def __init__(self, source: Source, text: str) -> None:
        self.source, self.text = source, text
        tokens = [Token(match.lastgroup or "", match[0], match.start()) for match in _TOKEN.finditer(text)]
        self.comments = [token for token in tokens if token.type == "COMMENT" and token[0] == "#"]
        self.tokens = [token for token in tokens if token.type != "COMMENT"]

    def graph(self) -> int | None:
        """The index of the token that is the graph's string, or its `dagify`. None if the text is not a script."""
        if not self.tokens or _BARE_GRAPH.match(self.text, offset(self.tokens[0])):
            return None
        found = {i for i, token in enumerate(self.tokens) if token.type == "STRING" and _GRAPH_STRING.match(token)}
        found.update(self.calls("dagify"))
        calls = self.calls("dagitty", "as.dagitty")
        for call in calls:
            first = call + (4 if self.tokens[call + 2 : call + 4] == ["x", "="] else 2)
            if first < len(self.tokens) and self.tokens[first].type == "STRING":
                found.add(first)
        if len(found) > 1:
            lines = ", ".join(str(self.source.line(self.tokens[i])) for i in sorted(found)[:10])
            problem = f"the script has {len(found)} graphs, on lines {lines}. Keep only the one that you want."
            raise self.source.error(self.tokens[sorted(found)[1]], problem)
        if calls and not found:
            problem = (
                "the script is not run, so it needs the graph's text in plain quotes here. Paste what R prints for it."
            )
            raise self.source.error(self.tokens[calls[0]], problem)
        return found.pop() if found else None

    def graph_text(self, index: int) -> str:
        """The script with everything blanked but its comments and the inside of this string."""
        string = self.tokens[index]
        bare = string.removeprefix("r")
        mark = bare[:3] if bare[:3] in ('"""', "'''") else bare[0]
        start, end = offset(string) + string.index(mark) + len(mark), offset(string) + len(string) - len(mark)
        after = self.tokens[index + 1 : index + 2]
        # People paste pos="1,2" between R's own double quotes, which ends the string too soon.
        if (after and after[0].type == "NAME" and offset(after[0]) == end + 1) or after == ["-"]:
            closing = re.compile(rf"{mark}\s*\)").search(self.text, end)
            end = closing.start() if closing else end
        if end < start or not self.text.startswith(mark, end):
            raise self.source.error(string, "this quotation mark is never closed.")
        if after == ["+"] or self.tokens[max(index - 2, 0)] in ("paste", "paste0", "sprintf", "glue"):
            raise self.source.error(
                string, "the script builds its graph from pieces, and is not run. Paste the whole text."
            )
        kept = list(blank(self.text))
        for comment in self.comments:
            kept[offset(comment) : offset(comment) + len(comment)] = comment
        lines = self.text[start:end].split("\n")
        kept[start:end] = "\n".join(_unescaped(line, mark[0]).ljust(len(line)) for line in lines)
        return "".join(kept)

    def arguments(self, call: int) -> list[Argument]:
        """Those of the call whose function's name has this index."""
        pieces: list[list[Token]] = [[]]
        for token, depth in self._bracketed(call + 1)[1:-1]:
            if token == "," and depth == 1:
                pieces.append([])
            else:
                pieces[-1].append(token)
        return [
            Argument(piece[0], piece[2:]) if piece[1:2] == ["="] else Argument(None, piece) for piece in pieces if piece
        ]

    def names(self, argument: Argument) -> list[str]:
        if (names := argument.strings) is None:
            problem = f'the script is not run, so {argument.name} needs names in quotes, such as "X" or c("A", "B").'
            raise self.source.error(argument.name or 0, problem)
        return names

    def calls(self, *functions: str) -> list[int]:
        return [i for i, token in enumerate(self.tokens[:-1]) if token in functions and self.tokens[i + 1] == "("]

    def after_brackets(self, start: int) -> int:
        """The index that follows the partner of this opening bracket."""
        return start + len(self._bracketed(start))

    def _bracketed(self, start: int) -> list[tuple[Token, int]]:
        """The tokens from an opening bracket to its partner, each with the depth after it."""
        tokens, depth = [], 0
        for index in range(start, len(self.tokens)):
            token = self.tokens[index]
            depth += {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}.get(token, 0)
            tokens.append((token, depth))
            if not depth:
                return tokens
        raise self.source.error(self.tokens[start], "the ( on this line is never closed.")


def _unescaped(line: str, quote: str) -> str:
    escapes = {quote: quote, '"': '"', "\\": "\\", "n": " ", "t": " ", "": ""}
    return re.sub(r"\\(.?)", lambda match: escapes.get(match[1], match[0]), line)
