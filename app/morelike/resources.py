"""Where the static files, templates and migrations lie."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package, a checkout at its top.
_HOME = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parents[1]

STATIC = _HOME / "static"
TEMPLATES = _HOME / "templates"
MIGRATIONS = _HOME / "migrations"
