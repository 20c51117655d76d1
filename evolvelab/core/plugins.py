"""Code that is not always there: the user's own files, and optional dependencies."""

import sys
import traceback
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from evolvelab.core.digest import digest
from evolvelab.core.errors import InputError, unknown_name


def is_code_reference(reference: str) -> bool:
    return reference.endswith(".py") or reference.rpartition(":")[0].endswith(".py")


def split_reference(reference: str) -> tuple[Path, str]:
    file, _, name = reference.rpartition(":")
    if not file.endswith(".py") or not name:
        raise InputError(f"{reference}: name both the file and what to take from it, as in my_file.py:name.")
    return Path(file).expanduser().resolve(), name


def load_object(reference: str) -> Any:
    """What `file.py:name` names."""
    path, name = split_reference(reference)
    module = load_file(path)
    if not hasattr(module, name):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise InputError(f"{path}: {unknown_name('name', name, own)}")
    return getattr(module, name)


def load_file(path: Path) -> ModuleType:
    """Import a user's file once. It can import its neighbours and the working folder's packages, as a script could."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    name = f"_evolvelab_user_{path.stem}_{digest(str(path), path.read_bytes().hex())[:8]}"
    if name in sys.modules:
        return sys.modules[name]
    sys.path[:0] = [folder for folder in dict.fromkeys([str(path.parent), str(Path.cwd())]) if folder not in sys.path]
    spec = spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        del sys.modules[name]
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f", line {lines[-1]}" if lines else ""
        raise InputError(f"{path}{place}: importing it raised {type(error).__name__}: {error}") from error
    return module


def require(extra: str, *modules: str) -> None:
    """Fail with the command that installs an extra, unless its modules can be imported."""
    for module in modules:
        try:
            import_module(module)
        except ImportError as error:
            raise InputError(
                f"This needs the `{extra}` extra ({module} is missing). In EvolveLab's checkout, run: "
                f'{sys.executable} -m pip install ".[{extra}]"'
            ) from error
