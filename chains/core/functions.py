"""Looking into a user's function: the arguments that it takes, and the values that it can reach."""

from annotationlib import Format
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from inspect import Signature, signature
from types import LazyImportType
from typing import Any

# An annotation may name what was never imported.
signature_of: Callable[[Any], Signature] = partial(signature, annotation_format=Format.FORWARDREF)


def looked_up(names: Mapping[str, Any], name: str) -> Any:
    """The value of a module's variable, even if it is a lazy import that is not yet used; None if there is none."""
    if not isinstance(value := names.get(name), LazyImportType):
        return value
    with suppress(ImportError):
        return value.resolve()
    return None
