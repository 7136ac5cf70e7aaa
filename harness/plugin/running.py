"""Run one case: gate it on its replies, then set its outcome and send its row."""

import json
import traceback
from collections.abc import Generator
from dataclasses import replace

import pytest

from harness.core.arms import ModelArm
from harness.plugin.fixtures import GRADED
from harness.plugin.graded import Graded, crash_of, row_of
from harness.plugin.messages import changed_message, stale_message
from harness.plugin.outcomes import PASS, Outcome, accept_command, judge
from harness.plugin.session import CASE, EVALUATION, Evaluation
from harness.records.rows import Row, dump_row
from harness.run.cases import Case
from harness.run.rows import empty_row, graded_row, run_case
from harness.run.station import CheckedOutput


def _is_stub(case: Case) -> bool:
    return case.model is not None and case.model.is_stub


@pytest.hookimpl(trylast=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if (case := item.stash.get(CASE, None)) is None or not case.paid:
        return
    evaluation = item.config.stash[EVALUATION]
    fetched = evaluation.fetched(case)
    if fetched.state != "failed":
        return
    detail = evaluation.shown(fetched.detail)
    if fetched.damaged:
        pytest.fail(detail, pytrace=False)
    if not fetched.set_aside:
        pytest.fail(f"the call failed: {detail}\nRun again with --run-paid.", pytrace=False)
    accepted = evaluation.accepted(case.group).get(case.id)
    if evaluation.options.accepting or (accepted and accepted.status == "failed"):
        pytest.xfail(f"the call failed: {detail}")
    pytest.fail(
        f"the call failed, and what it cost was set aside: {detail}\n"
        "Buy it again with --run-paid --retry-set-aside, "
        f"or accept it as failed: {accept_command(*case.group[:2])}",
        pytrace=False,
    )


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    if (case := item.stash.get(CASE, None)) is None or not case.paid:
        return
    evaluation = item.config.stash[EVALUATION]
    review = evaluation.review(case.group)
    if review.fetched[case].state != "absent":
        return
    if case.model is None and isinstance(case.arm, ModelArm):
        pytest.skip("not measured: no model is set")
    if case not in review.stale or evaluation.options.drop_stale:
        pytest.skip("not measured: no reply has been bought")
    # The first stale case speaks for them all.
    if case is next(iter(review.stale)):
        pytest.fail(stale_message(evaluation, case.group), pytrace=False)
    pytest.skip("stale: see this arm's one failure")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    evaluation = item.config.stash[EVALUATION]
    if evaluation.collected and not evaluation.announced:
        # Under xdist only workers collect, and the controller must know what to check and wait for.
        evaluation.announced = True
        vars(report)["harness_kits"] = sorted(evaluation.collected)
        vars(report)["harness_expected"] = _expected(item.session)
    if call.when == "teardown" and GRADED in item.stash:
        del item.stash[GRADED]  # pytest keeps every item to the end of the run.
    if call.when == "teardown" or (case := item.stash.get(CASE, None)) is None:
        return report
    if (call.when == "setup" and report.passed) or not _records(item, case):
        return report
    if report.passed:
        row, keep = _conclude(evaluation, case, item.stash[GRADED], report)
    else:
        row, keep = _cut_short(evaluation, case, item.stash.get(GRADED, None), call, report)
    if row.detail:
        row = replace(row, detail=evaluation.shown(row.detail))
    vars(report).update(harness_row=row, harness_keep=keep, harness_stub=_is_stub(case))
    if getattr(item.config.option, "xmlpath", None):
        item.user_properties += _properties(row)
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_report_to_serializable(report: pytest.TestReport) -> None:
    """A row becomes text only when its report leaves this process."""
    if isinstance(row := vars(report).get("harness_row"), Row):
        vars(report)["harness_row"] = dump_row(row)


def _records(item: pytest.Item, case: Case) -> bool:
    modelless = case.model is None and isinstance(case.arm, ModelArm)
    return "graded" in getattr(item, "fixturenames", ()) and not modelless


def _expected(session: pytest.Session) -> str:
    found = ((item, item.stash.get(CASE, None)) for item in session.items)
    return json.dumps([c.id for item, c in found if c and _records(item, c) and not _is_stub(c)])


def _conclude(
    evaluation: Evaluation, case: Case, graded: Graded, report: pytest.TestReport
) -> tuple[Row, bool]:
    """The row of a test that ran to its end, and whether a baseline may keep it."""
    try:
        row = row_of(graded)
        if row is None:
            raise RuntimeError("the test never called arm(pack) or graded.assert_fields")
    except Exception as error:
        report.outcome, report.longrepr = "failed", _traceback(error)
        return empty_row(case, "missing", f"it could not be graded: {error}"), False
    outcome = _outcome(evaluation, case, row)
    if outcome.kind == "xfail":
        report.outcome, report.wasxfail = "skipped", outcome.message
    elif outcome.kind == "fail":
        crash = crash_of(graded)
        report.outcome = "failed"
        report.longrepr = outcome.message + (f"\n\n{_traceback(crash)}" if crash else "")
    return row, True


def _traceback(error: Exception) -> str:
    return "".join(traceback.format_exception(error))


def _outcome(evaluation: Evaluation, case: Case, row: Row) -> Outcome:
    accepting = evaluation.options.accepting
    if _is_stub(case):
        return Outcome("fail", row.detail) if row.status == "crashed" else PASS
    accepted = evaluation.accepted(case.group).get(row.id)
    if case.paid and case in (review := evaluation.review(case.group)).changed:
        ready = (c for c in review.changed if review.fetched[c].state == "ready")
        speaker = next(c for c in ready if c in evaluation.graded)
        if case is speaker and not accepting and not review.stale:
            return Outcome("fail", changed_message(evaluation, case.group))
        accepted = None
    return judge(row, accepted, accepting=accepting)


def _cut_short(
    evaluation: Evaluation,
    case: Case,
    graded: Graded | None,
    call: pytest.CallInfo[None],
    report: pytest.TestReport,
) -> tuple[Row, bool]:
    """The row of a case that was skipped, or whose set-up or test raised."""
    fetched, grading = evaluation.fetched(case), evaluation.project.grading
    if fetched.damaged:
        return empty_row(case, "unmeasured", fetched.detail), False
    if fetched.state == "failed":
        return run_case(case, fetched, grading), fetched.set_aside
    if case.paid and case in evaluation.review(case.group).stale:
        return empty_row(case, "stale"), False
    if report.skipped:
        return empty_row(case, "unmeasured"), False
    detail = f"the test raised {call.excinfo.typename}" if call.excinfo else "the test failed"
    crashed = CheckedOutput(status="crashed", detail=detail)
    try:
        row = row_of(graded) if graded else None
        if row is None or not row.checks:
            row = graded_row(case, crashed, fetched, grading, case.pack.key)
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
