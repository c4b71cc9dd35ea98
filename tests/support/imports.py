from receptionist.data_transfer.importing import past_imports, run_import, undo_import
from receptionist.data_transfer.matching import Choices
from receptionist.data_transfer.planning import plan_import


def preview(desk, text, **choices):
    data = text.encode() if isinstance(text, str) else text
    return plan_import(desk.database, desk.core.business(), data, Choices(**choices))


def imported(desk, text, **choices):
    plan = preview(desk, text, **choices)
    run_import(desk.database, plan)
    return plan


def undone(desk):
    return undo_import(desk.database, desk.core.business(), past_imports(desk.database)[0].id)


def verdicts(plan):
    return [line.verdict for line in plan.lines]
