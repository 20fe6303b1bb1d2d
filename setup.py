"""Builds the checkout's top-level folders into the one package `splitwood`, as pip vendors its libraries.

So nothing named `core` or `ui` reaches the top of site-packages, where it could meet a user's own module.
"""

import re
import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

PACKAGES = ("core", "views", "ui", "pages")
CONTENTS = ("splitwood", *PACKAGES, "assets", ".streamlit", "app.py")

_FROM_IMPORT = re.compile(rf"^( *)from (?=(?:{'|'.join(PACKAGES)})[\w.]* import )", re.MULTILINE)
_PLAIN_IMPORT = re.compile(rf"^( *)(?=import (?:{'|'.join(PACKAGES)})$)", re.MULTILINE)
_FIND_THE_PACKAGE = """\
if __name__ == "core":  # Imported from the installed folder, whose parent may not be on sys.path.
    import pathlib, sys
    sys.path.append(str(pathlib.Path(__file__).parents[2]))

"""


def prefixed(source: str) -> str:
    return _PLAIN_IMPORT.sub(r"\1from splitwood ", _FROM_IMPORT.sub(r"\1from splitwood.", source))


class BuildPackage(build_py):
    def get_source_files(self) -> list[str]:
        paths = [path for name in CONTENTS for path in (Path(name), *Path(name).rglob("*"))]
        return [path.as_posix() for path in paths if path.is_file() and "__pycache__" not in path.parts]

    def run(self) -> None:
        if self.editable_mode:  # The checkout itself goes on sys.path.
            return
        package = Path(self.build_lib, "splitwood")
        shutil.rmtree(package, ignore_errors=True)
        for name in self.get_source_files():
            target = package / name.removeprefix("splitwood/")
            target.parent.mkdir(parents=True, exist_ok=True)
            if name.endswith(".py"):
                source = prefixed(Path(name).read_text("utf-8"))
                if name == "core/__init__.py":
                    source = source.replace("from splitwood.", f"{_FIND_THE_PACKAGE}from splitwood.", 1)
                target.write_text(source, "utf-8", newline="\n")
            else:
                shutil.copyfile(name, target)


setup(cmdclass={"build_py": BuildPackage})
