"""Reads gensim's pickles as plain data.

No name in a pickle is ever imported or called. Each maps to a stand-in of ours that only holds
what it is given.
"""

import pickle
import re
import struct
from typing import Any, ClassVar

import numpy as np

MARKS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
MALFORMED = (
    *(pickle.UnpicklingError, struct.error, ValueError, TypeError, LookupError, AttributeError),
    *(ArithmeticError, RecursionError, MemoryError),
)

_USUAL = re.compile(
    r"gensim\.[.\w]+ \w+"
    r"|numpy\.random[.\w]* \w+"
    r"|numpy (ndarray|float32|float64)"
    r"|collections (defaultdict|OrderedDict|Counter)"
    r"|(builtins|__builtin__) (hash|int|long|float|list|dict|set|frozenset|object)"
)


class Placeholder:
    """Stands in for a gensim object, a random generator or a function. It only holds state."""

    __slots__ = ("state",)
    state: Any

    def __init__(self, *_: object) -> None:
        pass

    def __call__(self, *_: object) -> "Placeholder":
        return Placeholder()

    def append(self, item: object) -> None:
        pass

    def __setitem__(self, key: object, value: object) -> None:
        pass


class Array(Placeholder):
    __slots__ = ()

    def values(self) -> np.ndarray:
        shape, dtype, is_fortran, data = self.state[-4:]
        return dtype.numbers(data).reshape(shape, order="F" if is_fortran else "C")


class _Dtype(Placeholder):
    __slots__ = ("code",)

    def __init__(self, code: str, *_: object) -> None:
        self.code = code

    def numbers(self, data: bytes | str) -> np.ndarray:
        if not re.fullmatch(r"[<>|=][fiub]\d", code := self.state[1] + self.code):
            raise ValueError(f"an array of {code} holds no numbers")
        # Python 2 wrote bytes as strings.
        raw = data.encode("utf-8", "surrogateescape") if isinstance(data, str) else data
        return np.frombuffer(raw, code)


def _scalar(dtype: _Dtype, data: bytes) -> object:
    if dtype.code.startswith("U"):
        return data.decode("utf-32-be" if dtype.state[1] == ">" else "utf-32-le")
    return dtype.numbers(data).item()


def _from_buffer(data: bytes, dtype: _Dtype, shape: tuple[int, ...], order: str) -> Array:
    array = Array()
    array.state = (shape, dtype, order == "F", data)
    return array


_STAND_INS = {
    "numpy dtype": _Dtype,
    "numpy.core.multiarray _reconstruct": Array,
    "numpy.core.multiarray scalar": _scalar,
    "numpy.core.numeric _frombuffer": _from_buffer,
    "_codecs encode": lambda text, _: text.encode("latin-1"),
    "copy_reg _reconstructor": Placeholder,
}


class _Unpickler(pickle._Unpickler):
    """The pure-Python unpickler, since one damaged byte can make the C one allocate gigabytes.

    It has no public name. Only it lets BUILD be replaced, which keeps a pickle from changing
    our classes.
    """

    dispatch: ClassVar[dict[int, Any]] = dict(pickle._Unpickler.dispatch)

    ignored: dict[str, None]

    def find_class(self, module: str, name: str) -> Any:
        named = f"{module.replace('numpy._core', 'numpy.core')} {name}"
        if named not in _STAND_INS and not _USUAL.fullmatch(named):
            self.ignored[f"{module}.{name}"[:100]] = None
        return _STAND_INS.get(named, Placeholder)

    def _load_build(self: Any) -> None:
        """Only on a stand-in's instance: on a class or function, it would set attributes."""
        state = self.stack.pop()
        if isinstance(self.stack[-1], Placeholder):
            self.stack[-1].state = state

    def _load_buffer(self: Any) -> None:
        self.append(self.read(struct.unpack("<Q", self.read(8))[0]))

    dispatch[pickle.BUILD[0]] = _load_build
    dispatch[pickle.BYTEARRAY8[0]] = _load_buffer


def load(file: Any) -> tuple[object, list[str]]:
    """The content, and the names in it that are neither gensim's nor numpy's."""
    unpickler = _Unpickler(file, encoding="utf-8", errors="surrogateescape")
    unpickler.ignored = {}
    return unpickler.load(), list(unpickler.ignored)


def attributes(thing: object) -> dict[str, Any]:
    state = getattr(thing, "state", None)
    return state if isinstance(state, dict) else {}
