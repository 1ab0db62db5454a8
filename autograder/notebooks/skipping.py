"""Which of the lesson's own cells need not run in the sandbox.

Illustrations and checks are skipped there, but the student saw them run. If the student's code uses
a name that one of them bound, such as an import, that cell runs after all.
"""

from collections.abc import Sequence

from autograder.common.code_names import names_in_cell


def must_run(sources: Sequence[str], skippable: Sequence[bool]) -> set[int]:
    """The positions of the skippable cells that another cell depends on."""
    binder: dict[str, int] = {}
    needs: list[set[int]] = []
    used_in_functions: dict[str, int] = {}
    for index, source in enumerate(sources):
        reads, later, binds = names_in_cell(source)
        needs.append({binder[name] for name in reads | later if name in binder})
        # A function looks its globals up when it is called, which may be below their cell.
        if not skippable[index]:
            used_in_functions |= dict.fromkeys(later - binds - binder.keys(), index)
        for name in binds & used_in_functions.keys():
            needs[used_in_functions.pop(name)].add(index)
        binder |= dict.fromkeys(binds, index)
    running = {index for index, skip in enumerate(skippable) if not skip}
    waiting = list(running)
    while waiting:
        found = needs[waiting.pop()] - running
        running |= found
        waiting += found
    return {index for index in running if skippable[index]}
