"""What the program really loaded and read, so that bench can name what differs between two sides."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote

_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/lib", "/usr/share/", "/usr/local/lib", "/var/lib/", "/run/")


def _is_installed(path: str) -> bool:
    libraries = tuple(os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix))
    return path.startswith(libraries) or "/site-packages/" in path or "/dist-packages/" in path


def _install_sources() -> list[str]:
    """Returns the folders that pip installed packages from."""
    records = [record for folder in sys.path if folder.endswith("-packages") for record in Path(folder).glob("*.dist-info/direct_url.json")]
    urls = [str(json.loads(record.read_bytes()).get("url")) for record in records]
    return [os.path.join(os.path.realpath(unquote(url.removeprefix("file://"))), "") for url in urls if url.startswith("file://")]


class Provenance:
    """Notes the files that the program opens, and the variables that its own code reads, until `stop`."""

    def __init__(self) -> None:
        self._folders = tuple(os.path.join(os.path.abspath(each), "") for each in (".", sys.path[0] if sys.path else "."))
        self._scratch = os.path.dirname(os.environ.get("BENCH_TRACE", "/dev/null"))
        self._cache = os.path.expanduser("~/.cache/")
        self._opened: dict[str, bool] = {}
        self._digests: dict[str, str] = {}
        # A fork looks only at the modules that are new, since it must copy each page that it touches.
        self._seen: set[str] = set()
        self._libraries = {"Python": platform.python_version()}
        self._code: set[tuple[str, str]] = set()
        self._variables: dict[str, str] = {}
        self._warnings: list[str] = []
        self._is_on = False
        self._get_variable = type(os.environ).__getitem__

    def start(self) -> None:
        self._is_on = True
        sys.addaudithook(self._note_event)
        for name, path, _ in self._modules(set(sys.modules)):
            if self._is_own(path) and name not in ("__main__", "__mp_main__") and not name.startswith(__name__.split(".")[0]):
                self._warnings = [f"'{name}' was imported before bench_worker, so the files and variables that it read then are not recorded. "
                                  "Import bench_worker first."]

        def get_variable(environ: Any, name: str) -> Any:
            caller = sys._getframe(1)
            while caller.f_back is not None and caller.f_globals.get("__name__") in ("os", "collections.abc"):
                # A copy of all variables reads each, and uses none.
                if caller.f_code.co_name not in ("get", "getenv", "__contains__"):
                    return self._get_variable(environ, name)
                caller = caller.f_back
            is_named = isinstance(name, str) and not name.startswith("BENCH_") and name not in ("PATH", "HOME", "PWD", "TMPDIR")
            if is_named and self._is_own(caller.f_code.co_filename):
                self._variables.setdefault(name, os.fsdecode(environ._data.get(os.fsencode(name), b"")))
            return self._get_variable(environ, name)

        setattr(type(os.environ), "__getitem__", get_variable)

    def stop_watching_variables(self) -> None:
        setattr(type(os.environ), "__getitem__", self._get_variable)

    def stop(self) -> None:
        self._is_on = False
        self.stop_watching_variables()

    def _note_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self._is_on and isinstance(arguments[0], (str, os.PathLike)):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            # Code is known by its modules. A file that the program writes is a result, not a source.
            if not path.endswith((".pyc", ".py", "/.git")):
                self._opened[path] = self._opened.get(path, True) and not arguments[2] & (os.O_WRONLY | os.O_RDWR)

    def _is_own(self, path: str) -> bool:
        if path.startswith("<"):
            return path == "<string>"
        path = os.path.abspath(path)
        is_generated = "/torchinductor_" in path or os.path.basename(path).startswith("_remote_module")
        is_cached = path.startswith(self._cache) and "/bench-checkouts-" not in path
        return not (_is_installed(path) or is_generated or is_cached or path.startswith(self._scratch)
                    or path.startswith(_SYSTEM) and not path.startswith(self._folders))

    def _digest(self, path: str) -> str:
        """Of a file, or of all the Python files below a folder."""
        if path not in self._digests:
            digest = hashlib.sha256()
            for part in sorted(Path(path).rglob("*.py")) if os.path.isdir(path) else [Path(path)]:
                with part.open("rb") as file:
                    while block := file.read(1 << 20):
                        digest.update(block)
            self._digests[path] = digest.hexdigest()[:32]
        return self._digests[path]

    @staticmethod
    def _modules(names: set[str]) -> list[tuple[str, str, object]]:
        """Returns the name, the file and the version of each that has a file."""
        members = [(name, getattr(sys.modules.get(name), "__dict__", {})) for name in sorted(names, key=str)]
        return [(name, own["__file__"], own.get("__version__")) for name, own in members
                if isinstance(own.get("__file__"), str) and os.path.isfile(own["__file__"])]

    def _note_new_modules(self) -> None:
        new = set(sys.modules) - self._seen
        self._seen |= new
        for name, path, version in self._modules(new):
            if "." not in name and "-packages/" in path and not name.startswith("_"):
                # A package may change and keep its version.
                self._code.add((name + " (package)", path.removesuffix("/__init__.py")))
                if isinstance(version, str):
                    self._libraries[name] = str(version)
            if path.endswith(".py") and self._is_own(path) and name != "__mp_main__":
                self._code.add((os.path.basename(path) if name == "__main__" else name + ".py", path))

    def describe(self, is_brief: bool = False) -> dict[str, object]:
        """Files go by their module's or their own name, which is the same in every checkout."""
        self._note_new_modules()
        sources = {each for each in self._code if not (is_brief and each[0].endswith(" (package)"))}
        for path, is_source in list(self._opened.items()):
            if is_source and os.path.isfile(path) and self._is_own(path):
                sources.add((os.path.basename(path), path))
        files: dict[str, str] = {}
        for name, digest in sorted((name, self._digest(path)) for name, path in sources):
            files[name] = files.get(name, "") + digest
        own = [os.path.realpath(path) for name, path in sources if name.endswith(".py")]
        data = [os.path.realpath(path) for name, path in sources if not name.endswith((".py", " (package)"))]
        return {"libraries": self._libraries, "files": files, "settings": self._variables, "sources": own + _install_sources(), "data": data,
                "warnings": self._warnings}
