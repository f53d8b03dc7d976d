import jinja2
import pytest
from jinja2 import nodes

from morelike.resources import TEMPLATES

_BUILT_IN = {*jinja2.defaults.DEFAULT_NAMESPACE, "caller", "root", "static", "super"}
EVERY_TEMPLATE = pytest.mark.parametrize(
    "name", jinja2.FileSystemLoader(TEMPLATES).list_templates()
)


@EVERY_TEMPLATE
def test_a_template_has_every_macro_that_it_calls(name):
    """A call in a rare branch would otherwise fail only when a user gets there."""
    tree = jinja2.Environment().parse((TEMPLATES / name).read_text())
    known = {macro.name for macro in tree.find_all(nodes.Macro)} | _BUILT_IN
    known.update(*(imported.names for imported in tree.find_all(nodes.FromImport)))
    called = (call.node for call in tree.find_all(nodes.Call))
    assert {node.name for node in called if isinstance(node, nodes.Name)} <= known


@EVERY_TEMPLATE
def test_macros_lie_in_files_of_their_own(name):
    """A macro and its template's values refer to each other, which would keep mapped files open."""
    has_macros = jinja2.Environment().parse((TEMPLATES / name).read_text()).find(nodes.Macro)
    assert bool(has_macros) == name.endswith(("macros.html", "icons.html"))


def test_no_template_spells_out_the_address_of_a_static_file():
    """It would lack the version, so a module that others import too would run twice."""
    spelled = [file.name for file in TEMPLATES.rglob("*.html") if "/static/" in file.read_text()]
    assert spelled == []
