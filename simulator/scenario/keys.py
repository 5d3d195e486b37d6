"""Keys that remember where they were written, so that any error can point at its line."""

from collections.abc import Iterator
from typing import Any, Self

from simulator.core.errors import InputError

Tree = dict[str, Any]
KeyPath = tuple[str | int, ...]


class Key(str):
    origin: str
    """Such as 'study.yaml, line 12'."""

    def __new__(cls, text: str, origin: str = "") -> Self:
        key = super().__new__(cls, text)
        key.origin = origin
        return key


def origin_of(key: object) -> str:
    return key.origin if isinstance(key, Key) else ""


def top_of(source: object) -> KeyPath:
    """The start of a path, so that an error with no line still names its file."""
    return (Key("", str(source)),)


def error_at(path: KeyPath, message: str) -> InputError:
    """An error about a path, placed at the last of its keys that knows its origin."""
    origin = next(filter(None, map(origin_of, reversed(path))), "")
    dotted = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    return InputError(": ".join(filter(None, (origin, dotted, message))))


def trace(data: Any, path: KeyPath) -> KeyPath:
    """The path spelled with the data's own keys, as far as the data goes."""
    if path and isinstance(data, dict) and path[0] in data:
        return (next(key for key in data if key == path[0]), *trace(data[path[0]], path[1:]))
    if path and isinstance(data, list) and isinstance(path[0], int) and path[0] < len(data):
        return (path[0], *trace(data[path[0]], path[1:]))
    return ()


def leaves(tree: Tree, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, (*path, key))
        else:
            yield (*path, key), value


def plain(data: Any) -> Any:
    """The data with ordinary strings for keys."""
    if isinstance(data, dict):
        return {str(key): plain(value) for key, value in data.items()}
    return [plain(entry) for entry in data] if isinstance(data, list) else data
