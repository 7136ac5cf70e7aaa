"""Gather the rows of every process, then write the record and the reports."""

import json
from collections import Counter
from contextlib import suppress

import pytest

from harness.errors import InputError
from harness.plugin.state import PluginState
from harness.records import baseline, history
from harness.records.rows import CaseId, Row, load_row
from harness.records.runs import KitRun
from harness.run.cases import Group
from harness.run.outcomes import LABEL_FIRST, accept_command, label_first
from harness.words import plural


class Results:
    """Collects rows in the process that sees every report: xdist's controller, or the only one."""

    def __init__(self, state: PluginState) -> None:
        self.state = state
        self.expected = "[]"
        self.rows: dict[CaseId, Row] = {}
        self.acceptable: list[Row] = []
        self.dropped: set[CaseId] = set()
        self.failed_once: set[Group] = set()
        self.stubbed: Counter[str] = Counter()
        self.reports_checked = False
        self.shown: list[KitRun] = []

    def pytest_sessionstart(self) -> None:
        if self.state.options.accepting:
            with suppress(InputError):  # It is reported where the project or the file is used.
                baseline.settle_conflicts(self.state.project.root)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        sent = vars(report)
        self.state.collected.update(sent.pop("harness_kits", ()))
        self.expected = sent.pop("harness_expected", self.expected)
        self.reports_checked |= report.nodeid.endswith("::test_reports_are_current")
        if "harness_row" not in sent:
            return
        row = sent.pop("harness_row")
        if isinstance(row, str):
            row = load_row(json.loads(row))
        if sent["harness_stub"]:
            self.stubbed[row.status] += 1
            return
        self.rows[row.id] = row
        if sent.get("harness_once"):
            self._fail_once((row.kit, row.model, row.arm), report)
        if sent["harness_keep"]:
            self.acceptable.append(row)
        if sent["harness_drop"]:
            self.dropped.add(row.id)

    def _fail_once(self, group: Group, report: pytest.TestReport) -> None:
        """Only here is it known which is the first, whatever ran and on whichever worker."""
        if group in self.failed_once:
            path, line, _ = report.location
            report.outcome = "skipped"
            report.longrepr = path, line or 0, "Skipped: moved: see this arm's one failure"
        self.failed_once.add(group)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        state = self.state
        try:
            self._finish()
            if session.testsfailed:
                self._explain_upgrade()
        except InputError as error:
            state.complain(state.shown(error), 2)
        except OSError as error:
            state.complain(state.shown(f"the reports were not written: {error}"), 2)
        if state.exit_status and session.exitstatus in (0, 1, 5):
            session.exitstatus = state.exit_status

    def _finish(self) -> None:
        state = self.state
        for id in map(CaseId._make, json.loads(self.expected)):
            if id not in self.rows:
                self.rows[id] = Row(**id._asdict(), status="missing")
        if self.stubbed:
            state.notices.append(
                f"stub: {self.stubbed.total()} cases were wired through, and "
                f"{self.stubbed['crashed']} raised. The stub is no model, so nothing is scored."
            )
        if not (kits := sorted(state.collected)):
            return
        from harness.run import accepting

        # A kit that has rows shows its notices with its result.
        for kit in sorted(state.collected - {id.kit for id in self.rows}):
            state.notices += (state.shown(n.text) for n in state.project.corpus(kit).notices)
        errors = [error for kit in kits for error in state.project.corpus(kit).errors]
        for error in errors:
            state.complain(state.shown(error), 2)
        to_accept = state.options.accepting and (self.rows or self.reports_checked)
        if to_accept and errors:
            state.notices.append("No grade was accepted. Mend the files above first.")
        elif to_accept and (
            lost := accepting.verdicts_at_risk(state.evaluation, [*self.rows.values()])
        ):
            for kit, count in lost.items():
                said = f"No grade was accepted, since {kit} would lose its verdict."
                state.complain(f"{said} {label_first(count)}", LABEL_FIRST)
        elif to_accept:
            old = accepting.accept(state.evaluation, self.acceptable, self.dropped, ran=self.rows)
            gone = f", and dropped {len(self.dropped)} stale ones" if self.dropped else ""
            state.notices.append(
                f"Accepted {len(self.acceptable)} rows{gone}. Review snapshots/ and reports/."
            )
            if old:
                arms = ", ".join(sorted({row.arm for row in old}))
                state.notices.append(
                    f"Out of date, and not scored: {plural(len(old), 'accepted row')} of {arms} "
                    f"that did not run. Run: {accept_command()}"
                )
        elif cut_short := accepting.unfinished(state.project):
            said = f"An accept of {', '.join(cut_short)} was cut short"
            state.complain(f"{said}. Run: {accept_command()}", 1)
        if self.rows:
            self.shown = accepting.write_latest(state.evaluation, self.rows.values())
            self._name_unmeasured()
            state.notices.append(f"Report: {accepting.LATEST}/summary.md")
        if state.options.selection.wants("paid") and not state.options.selection.models:
            for name in accepting.undefined_models(state.project, kits):
                state.notices.append(
                    f"Not checked: the baseline has results of {name}, which is not defined here, "
                    "so they may be stale. Define it under that name in harness.toml."
                )

    def _explain_upgrade(self) -> None:
        state = self.state
        if state.options.accepting or not state.collected:
            return
        groups = {(id.kit, id.model, id.arm) for id in self.rows}
        if baseline.is_from_older_release(state.project.root, state.collected, groups):
            state.notices.append(
                "An older release of pytest-floors accepted this baseline. If the differences "
                f"above are not your own, the upgrade step is: {accept_command()}"
            )

    def _name_unmeasured(self) -> None:
        state, rows = self.state, self.rows.values()
        if missing := sum(row.status == "missing" for row in rows):
            state.notices.append(f"{missing} cases did not finish. The reports name them.")
        for name in state.options.selection.models:
            model = state.project.models.get(name).name
            own = [row for row in rows if row.model == model]
            # A pack that needs no call says nothing of the model. A stale arm has its own message.
            heard = any(row.calls or row.status in ("failed", "stale") for row in own)
            if not heard and any(row.status == "unmeasured" for row in own):
                advice = "no reply of it is recorded for these cases. Add --run-paid to buy them."
                state.complain(f"Nothing was measured for --model {name}: {advice}", 1)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        lines = []
        if self.shown:
            from harness.report.terminal import terminal_lines

            kits = (run.info.name for run in self.shown)
            accepted = history.load(self.state.project.root, kits)
            lines = [*terminal_lines(self.shown, accepted), ""]
        if lines or self.state.notices:
            terminalreporter.write_sep("=", "pytest-floors")
            for line in (*lines, *self.state.notices):
                terminalreporter.write_line(line)
