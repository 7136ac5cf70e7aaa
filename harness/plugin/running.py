"""Run one case: gate it on its replies, then set its outcome and send its row."""

import json
import traceback
from collections.abc import Generator
from dataclasses import replace

import pytest

from harness.plugin.fixtures import GRADED
from harness.plugin.graded import Graded
from harness.plugin.state import CASE, STATE, PluginState
from harness.records.baseline import header_version
from harness.records.formats import VERSION
from harness.records.rows import Row, dump_row
from harness.run.cases import Case
from harness.run.messages import changed_message, refit_message, stale_message
from harness.run.options import BuyOptions
from harness.run.outcomes import PASS, Outcome, accept_command, changes, judge, label_first
from harness.run.rows import empty_row
from harness.run.station import CheckedOutput


@pytest.hookimpl(trylast=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if (case := item.stash.get(CASE, None)) is None or not case.has_replies:
        return
    state = item.config.stash[STATE]
    fetched = state.evaluation.replies(case)
    if fetched.state != "failed":
        return
    detail = state.shown(fetched.detail)
    if fetched.damaged:
        if state.evaluation.fits.lack_encoder:
            # Every other case of this floor would say the same.
            item.session.shouldfail = "the encoder cannot be used"
        pytest.fail(detail, pytrace=False)
    if not fetched.set_aside:
        pytest.fail(f"the call failed: {detail}\nRun again with --run-paid.", pytrace=False)
    accepted = state.evaluation.accepted(case.group).get(case.id)
    if state.options.accepting or (accepted and accepted.status == "failed"):
        pytest.xfail(f"the call failed: {detail}")
    pytest.fail(
        f"the call failed, and what it cost was set aside: {detail}\n"
        "Buy it again with --run-paid --retry-set-aside, "
        f"or accept it as failed: {accept_command(*case.group[:2])}",
        pytrace=False,
    )


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    if (case := item.stash.get(CASE, None)) is None or not case.has_replies:
        return
    state = item.config.stash[STATE]
    review = state.evaluation.review(case.group)
    if review.fetched[case].state != "absent":
        return
    if case.lacks_model:
        pytest.skip("not measured: no model is set")
    if review.fetched[case].cannot_be_bought and (
        case not in review.stale or state.options.accepting
    ):
        pytest.skip("not measured: the arm has no answer for this pack")
    if case not in review.stale or state.options.drop_stale:
        pytest.skip("not measured: no reply has been bought")
    # The first stale case speaks for them all.
    if case is next(iter(review.stale)):
        evaluation, (kit, model, arm) = state.evaluation, case.group
        if rows := evaluation.fits.labels_awaited(case.group):
            pytest.fail(f"{kit}, arm {arm}: {label_first(rows)}", pytrace=False)

        def estimate() -> str:
            return evaluation.estimate(evaluation.stale_cases(kit, model), BuyOptions())

        pytest.fail(stale_message(case.group, review, evaluation.store, estimate), pytrace=False)
    pytest.skip("stale: see this arm's one failure")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    state = item.config.stash[STATE]
    if state.collected and not state.announced:
        # Under xdist only workers collect, and the controller must know what to check and wait for.
        state.announced = True
        vars(report)["harness_kits"] = sorted(state.collected)
        vars(report)["harness_expected"] = _expected(item.session)
    if call.when == "teardown" and GRADED in item.stash:
        del item.stash[GRADED]  # pytest keeps every item to the end of the run.
    if call.when == "teardown" or (case := item.stash.get(CASE, None)) is None:
        return report
    if (call.when == "setup" and report.passed) or not _records(item, case):
        return report
    if report.passed:
        row, keep = _conclude(state, case, item.stash[GRADED], report)
    else:
        row, keep = _cut_short(state, case, item.stash.get(GRADED, None), call, report)
    if row.detail:
        row = replace(row, detail=state.shown(row.detail))
    # Any accept drops a stale row that no call can mend.
    drop = row.status == "stale" and (
        state.options.drop_stale or state.evaluation.replies(case).cannot_be_bought
    )
    vars(report).update(
        harness_row=row, harness_keep=keep, harness_drop=drop, harness_stub=case.is_stub
    )
    if getattr(item.config.option, "xmlpath", None):
        item.user_properties += _properties(row)
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_report_to_serializable(report: pytest.TestReport) -> None:
    """A row becomes text only when its report leaves this process."""
    if isinstance(row := vars(report).get("harness_row"), Row):
        vars(report)["harness_row"] = dump_row(row)


def _records(item: pytest.Item, case: Case) -> bool:
    """Whether this test gives its case a row."""
    return "graded" in getattr(item, "fixturenames", ()) and not case.lacks_model


def _expected(session: pytest.Session) -> str:
    found = ((item, item.stash.get(CASE, None)) for item in session.items)
    return json.dumps([c.id for item, c in found if c and _records(item, c) and not c.is_stub])


def _conclude(
    state: PluginState, case: Case, graded: Graded, report: pytest.TestReport
) -> tuple[Row, bool]:
    """The row of a test that ran to its end, and whether a baseline may keep it."""
    try:
        row = graded.row()
        if row is None:
            raise RuntimeError("the test never called arm(pack) or graded.assert_fields")
    except Exception as error:
        report.outcome, report.longrepr = "failed", _traceback(error)
        return empty_row(case, "missing", f"it could not be graded: {error}"), False
    if not case.is_stub:
        row = state.evaluation.refits.settled(
            row, state.evaluation.accepted(case.group).get(row.id)
        )
    outcome = _outcome(state, case, row)
    if outcome.kind == "xfail":
        report.outcome, report.wasxfail = "skipped", outcome.message
    elif outcome.kind == "fail":
        crash = graded.checked and graded.checked.error
        report.outcome = "failed"
        vars(report)["harness_once"] = outcome.once
        report.longrepr = outcome.message + (f"\n\n{_traceback(crash)}" if crash else "")
    return row, True


def _traceback(error: Exception) -> str:
    return "".join(traceback.format_exception(error))


def _outcome(state: PluginState, case: Case, row: Row) -> Outcome:
    evaluation, accepting = state.evaluation, state.options.accepting
    if case.is_stub:
        return Outcome("fail", row.detail) if row.status == "crashed" else PASS
    baseline = evaluation.accepted(case.group)
    accepted = baseline.get(row.id)
    if accepted and not row.from_fixture and evaluation.refits.basis(case.group):
        return _outcome_of_trained(state, case, row, accepted)
    if case.has_replies and case in (review := evaluation.review(case.group)).changed:
        ready = (c for c in review.changed if review.fetched[c].state == "ready")
        speaker = next(c for c in ready if c in state.graded)
        if case is speaker and not accepting and not review.stale:
            info = evaluation.header(row.kit, [row.model])
            rows = [evaluation.run(changed) for changed in review.changed]
            return Outcome("fail", changed_message(case.group, info, baseline, rows))
        accepted = None
    outcome = judge(row, accepted, accepting=accepting)
    if outcome.kind == "fail" and accepted and _was_edited(state, row, accepted):
        said = f"{row.pack} was edited. This failure stands for the arm's edited packs."
        return Outcome("fail", f"{said}\n{outcome.message}", once=True)
    return outcome


def _was_edited(state: PluginState, row: Row, accepted: Row) -> bool:
    if row.input == accepted.input or row.status == "crashed":
        return False
    # An older release may have read the same key otherwise.
    return header_version(state.project.root, row.kit) == VERSION


def _outcome_of_trained(state: PluginState, case: Case, row: Row, accepted: Row) -> Outcome:
    """A new fit can move any pack, so the arm fails as a whole."""
    evaluation = state.evaluation
    outcome = judge(row, accepted, accepting=state.options.accepting)
    moved = changes(accepted, row) & {"result", "replies"}
    if state.options.accepting or not moved or row.status == "crashed":
        return outcome
    refit = evaluation.refits.of(case.group)
    if not refit.cause or row.id not in refit.moved:  # It is the test's own assertion that moved.
        return outcome
    if evaluation.review(case.group).stale:  # That is the arm's one failure.
        return judge(row, None)
    if case.group not in state.refit_messages:
        info = evaluation.header(row.kit, [row.model])
        state.refit_messages[case.group] = refit_message(case.group, info, refit)
    return Outcome("fail", state.refit_messages[case.group], once=True)


def _cut_short(
    state: PluginState,
    case: Case,
    graded: Graded | None,
    call: pytest.CallInfo[None],
    report: pytest.TestReport,
) -> tuple[Row, bool]:
    """The row of a case that was skipped, or whose set-up or test raised."""
    evaluation = state.evaluation
    if (fetched := evaluation.replies(case)).state != "ready":
        return evaluation.run(case), fetched.set_aside
    if report.skipped:
        return empty_row(case, "unmeasured"), False
    detail = f"the test raised {call.excinfo.typename}" if call.excinfo else "the test failed"
    crashed = CheckedOutput(status="crashed", detail=detail)
    try:
        row = graded.row() if graded else None
        if row is None or not row.checks:
            row = evaluation.grade(case, crashed, case.pack.key)
    except Exception:
        row = empty_row(case, "missing", detail)
    return row, False


def _properties(row: Row) -> list[tuple[str, object]]:
    found: list[tuple[str, object]] = [("status", row.status)]
    for prefix, checks in (("field", row.checks), ("raw", row.raw_checks or ())):
        for check in checks:
            value = {"ok": check.ok, "got": check.got, "expected": check.expected}
            found.append((f"{prefix}:{check.id}", json.dumps(value)))
    return found + [(f"guardrail:{hit.guardrail}", json.dumps(hit.evidence)) for hit in row.hits]
