"""Builds the manual: sphinx-build -W docs build/manual"""

from pkgutil import resolve_name

import typer
from pygments.lexers.special import TextLexer

import femcore
from femcore.cli import build_app

project = "femcore"
release = femcore.__version__
author = "The femcore developers"
html_show_copyright = False
html_theme = "furo"

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 4
default_role = "literal"
highlight_language = "none"
autodoc_default_options = {
    "members": True,
    "inherited-members": "BaseException, BaseModel, object, tuple",
    "exclude-members": "ConvergenceWarning, model_config",
}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
napoleon_use_ivar = True

# The pages stay plain Markdown: what only Sphinx can read is appended to them here.
PARTS = ["tutorials", "guide", "reference", "internals"]
ALSO_PUBLIC = [
    *(f"history.{name}" for name in ("Library", "LibraryError", "Settings", "Take", "Task")),
    *(f"measures.results.{name}" for name in ("Part", "Settings")),
]


def contents():
    for part in PARTS:
        yield f"```{{toctree}}\n:caption: {part.title()}\n:glob:\n:hidden:\n\n{part}/*\n```"


def command_help(group=None):
    group = group or typer.Context(typer.main.get_command(build_app()), info_name="femcore")
    for name, command in group.command.commands.items():
        context = typer.Context(command, group, name, terminal_width=88)
        if hasattr(command, "commands"):
            yield from command_help(context)
        else:
            command.rich_markup_mode = None
            yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"


def docstrings():
    names = sorted(femcore.__all__, key=lambda name: (not name.islower(), name))
    for name in (f"femcore.{name}" for name in [*names, *ALSO_PUBLIC]):
        kind = type(resolve_name(name)).__name__
        directive = f"auto{kind}" if kind in ("function", "module") else "autoclass"
        yield f"## {name}\n\n```{{eval-rst}}\n.. {directive}:: {name}\n```"


APPENDED = {"index": contents, "reference/commands": command_help, "reference/python": docstrings}


def append_generated(sphinx, page, source):
    if page in APPENDED:
        source[0] = "\n\n".join([source[0], *APPENDED[page]()])


def setup(sphinx):
    sphinx.add_lexer("csv", TextLexer)
    sphinx.connect("source-read", append_generated)
