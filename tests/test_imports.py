"""No module imports itself by way of others, counting imports for types and inside functions."""

from graphlib import TopologicalSorter

import grimp


def test_no_import_circle():
    graph = grimp.build_graph("curator", exclude_type_checking_imports=False, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # A circle raises, and is listed.
    assert order.index("curator.errors") < order.index("curator.api")
