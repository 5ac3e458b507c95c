"""Changes values in YAML text, and keeps its comments, order and quotes."""

import io
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import CommentMark
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.tokens import CommentToken


class _AllText(VersionedResolver):
    """As when the site is loaded, so that +1555 and 0142 are written back as they were."""

    @property
    def versioned_resolver(self) -> dict[str, Any]:
        return {}


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Resolver, yaml.preserve_quotes, yaml.width = _AllText, True, 10_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.ignore_aliases = lambda data: not getattr(getattr(data, "anchor", None), "value", None)
    return yaml


def read(text: str) -> Any:
    return _yaml().load(text)


def rewrite(text: str, wanted: Mapping[str, Any]) -> str:
    """`wanted` is the whole document, in dicts, lists and text."""
    yaml, written = _yaml(), io.StringIO()
    yaml.dump(_changed(yaml.load(text), wanted), written)
    return written.getvalue()


def _changed(node: Any, wanted: Any) -> Any:
    if node == wanted:
        return node
    if isinstance(wanted, str):
        return wanted
    kind = CommentedMap if isinstance(wanted, Mapping) else CommentedSeq
    changed: Any = kind()  # never the node itself, which an alias may share
    old = _children(node) if isinstance(node, kind) else {}

    places = _children(wanted)
    # The library ties the comment lines under a value to that value, though they speak of what follows.
    below = {name: _take_below(node, key) for name, key in old.items()}
    if old:
        changed.ca.comment = node.ca.comment
        if node.fa.flow_style():
            changed.fa.set_flow_style()
    for name, place in places.items():
        if kind is CommentedSeq:
            changed.append(node[old[name]] if name in old else name)
        else:
            changed[name] = _changed(node[name] if name in old else None, wanted[name])
        if name in old and old[name] in node.ca.items:
            changed.ca.items[place] = node.ca.items[old[name]]
    above = next(iter(places.values()), None)
    for name, lines in below.items():
        above = places.get(name, above)
        if lines and above is not None:
            _put_below(changed, above, lines)
    return changed


def _children(node: Any) -> dict[Any, Any]:
    """Where each is: a mapping's by its key, and a list's by its text."""
    return (
        {key: key for key in node} if isinstance(node, dict) else {item: at for at, item in enumerate(node)}
    )


def _last_comment(node: Any, key: Any) -> tuple[list[Any], int]:
    """The slot for the comment that follows the last line of a value."""
    while isinstance(child := node[key], CommentedMap | CommentedSeq) and child and not child.fa.flow_style():
        node, key = child, list(child)[-1] if isinstance(child, dict) else len(child) - 1
    return node.ca.items.setdefault(key, [None] * 4), 2 if isinstance(node, dict) else 0


def _take_below(node: Any, key: Any) -> str:
    slots, at = _last_comment(node, key)
    if not slots[at]:
        return ""
    beside, _, below = slots[at].value.partition("\n")
    slots[at] = CommentToken(f"{beside}\n", slots[at].start_mark) if beside else None
    return str(below)


def _put_below(node: Any, key: Any, lines: str) -> None:
    slots, at = _last_comment(node, key)
    beside, mark = (slots[at].value, slots[at].start_mark) if slots[at] else ("\n", CommentMark(0))
    slots[at] = CommentToken(beside + lines, mark)
