"""The cache of finished inferences, and of their figures."""

from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from netsbi._utils.source_hash import hash_source, hash_values
from netsbi.inference.array_model import ArrayModel
from netsbi.storage.cache import get_section_directory, read_cached_record, write_cached_record

# These files reach all the code that computes. They are named, not imported, to avoid torch.
_SOURCE_FILES = [Path(__file__).with_name(name) for name in ("evidence.py", "model_check.py")]
_DRAWING_PACKAGES = ("matplotlib", "igraph")


class _Figures(ArrayModel):
    images: dict[str, str]


def load_or_compute[Value: ArrayModel](
    value_type: type[Value], compute: Callable[[], Value], *key: object
) -> Value:
    """Return the value that is cached for `key` and the current source, or compute and cache it."""

    def compile_and_compute() -> Value:
        from netsbi.features.precompile import start_feature_compilation

        start_feature_compilation()
        return compute()

    return _load_or_create(value_type, compile_and_compute, hash_source(*_SOURCE_FILES), *key)


def load_or_draw(draw: Callable[[], dict[str, str]], *key: object) -> dict[str, str]:
    """Return the cached images of a report, or draw and cache them, which takes seconds.

    Args:
        draw: Returns the encoded images by name. Its source is part of the key.
        key: All data that the images depend on. Each value's `repr` must be complete.
    """
    versions = [version(package) for package in _DRAWING_PACKAGES]
    return _load_or_create(
        _Figures, lambda: _Figures(images=draw()), hash_source(draw), versions, *key
    ).images


def _load_or_create[Value: ArrayModel](
    value_type: type[Value], create: Callable[[], Value], *key: object
) -> Value:
    path = get_section_directory("inferences") / f"{hash_values(value_type.__name__, *key)}.npz"
    if record := read_cached_record(path):
        return value_type.from_record(record)
    value = create()
    write_cached_record(path, value.to_record())
    return value
