"""Writes the `licences` folder of the application, from the files that were really bundled."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from string import Template

TEXTS = Path(__file__).with_name("licences")
UNKNOWN = "unknown"
_NOTICE = re.compile(r"licen[cs]e|copying|copyright|notice|authors|/sboms/.*\.json$", re.IGNORECASE)
_CODE = (".py", ".pyc", ".pyi", ".so", ".pyd", ".dll", ".h")
_QT = re.compile("pyside6|shiboken6", re.IGNORECASE)
# Microsoft lets its C runtime be passed on with a program, and asks for no notice.
_MICROSOFT = re.compile(r"(api-ms-win-|msvcp|ucrtbase|vcruntime).*\.dll", re.IGNORECASE)


@dataclass(frozen=True)
class Library:
    """`texts` are its licence files, each with the name to give its copy."""

    name: str
    texts: tuple[tuple[str, Path], ...]


def write_notices(folder: Path, bundled: Mapping[str, Path]) -> list[str]:
    """`bundled` gives each name in the application its source. Returns those with no licence."""
    owners = dict(_in_conda()) | dict(_in_wheels())
    found = {
        name: owners.get(source.resolve()) or _of_python(source) or _of_debian(source)
        for name, source in sorted(bundled.items())
        if not _MICROSOFT.fullmatch(source.name)
    }
    shutil.copytree(TEXTS, folder)
    readme = Template((TEXTS / "README.txt").read_text("utf-8"))
    qt = metadata.version("PySide6-Essentials")
    (folder / "README.txt").write_text(readme.substitute(qt=qt), "utf-8")
    for library in {*filter(None, found.values())}:
        for name, text in library.texts:
            (copy := folder / library.name / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, copy)
    names = {name: one.name if one and one.texts else UNKNOWN for name, one in found.items()}
    lines = (f"{name}\t{library}\n" for name, library in names.items())
    (folder / "contents.tsv").write_text("".join(lines), "utf-8")
    return [name for name, library in names.items() if library == UNKNOWN]


def _in_wheels() -> Iterator[tuple[Path, Library]]:
    for wheel in metadata.distributions():
        files = {file.as_posix(): Path(file.locate()).resolve() for file in wheel.files or ()}
        texts = [
            (re.sub(r"^[^/]*\.dist-info/(licenses/)?", "", name), path)
            for name, path in files.items()
            if _NOTICE.search(name) and path.suffix not in _CODE and not name.startswith("..")
        ]
        if _QT.match(wheel.name):  # whose wheels lack the licence that they are used under
            texts = _named([TEXTS / "LGPL-3.0.txt", TEXTS / "GPL-3.0.txt"])
        library = Library(f"{wheel.name}-{wheel.version}", tuple(texts))
        yield from ((path, library) for path in files.values())


def _in_conda() -> Iterator[tuple[Path, Library]]:
    """Conda keeps the libraries of Python, such as OpenSSL, as packages of their own."""
    for record in Path(sys.base_prefix).glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        texts = Path(package.get("extracted_package_dir", ""), "info/licenses").rglob("*")
        library = Library(f"{package['name']}-{package['version']}", tuple(_named(texts)))
        yield from ((Path(sys.base_prefix, name).resolve(), library) for name in package["files"])


def _of_python(source: Path) -> Library | None:
    home, standard = Path(sys.base_prefix), Path(sysconfig.get_path("stdlib"))
    # Where Python lies in /usr, not all that is beside it is Python's.
    if not (source.is_relative_to(standard) or source.is_relative_to(home / "DLLs")) and (
        source.parent != home and not source.name.startswith("libpython")
    ):
        return None
    texts = _named([*home.glob("LICENSE*"), *standard.glob("LICENSE*")])
    return Library(f"python-{platform.python_version()}", tuple(texts))


def _of_debian(source: Path) -> Library | None:
    def asked(*question: str) -> str:
        return subprocess.run(["dpkg-query", *question], capture_output=True, text=True).stdout

    if not shutil.which("dpkg-query"):
        return None
    real = source.resolve()  # which the package may list with or without /usr
    package = asked("--search", f"*/{real.parent.name}/{real.name}").partition(": ")[0]
    notice = Path("/usr/share/doc", package.partition(":")[0], "copyright")
    if not notice.is_file():
        return None
    # Debian's notices leave the text of a common licence to a file of its own.
    common = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text("utf-8"))
    name = asked("--show", "--showformat=${source:Package}-${source:Version}", package)
    return Library(name.replace(":", "_"), tuple(_named([notice, *map(Path, sorted({*common}))])))


def _named(paths: Iterable[Path]) -> list[tuple[str, Path]]:
    return [(path.name, path) for path in paths if path.is_file()]
