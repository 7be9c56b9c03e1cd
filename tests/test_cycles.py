"""Modules import each other in one direction, late imports and type-only imports included."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_is_part_of_an_import_cycle():
    graph = grimp.build_graph("wvtui", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    ordered = list(TopologicalSorter(imports).static_order())  # a CycleError names the modules
    assert ordered.index("wvtui.engine.vectors.model") < ordered.index("wvtui.engine.vectors.store")
