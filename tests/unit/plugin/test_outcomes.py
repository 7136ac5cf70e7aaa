from xml.etree import ElementTree

from harness.records import baseline

KIT = "refunds_kit.py"
RULES = "-m floors --arm rules"


def test_with_no_baseline_a_miss_is_an_expected_failure_that_names_the_field(project):
    result = project.run(f"{RULES} -rx")
    result.assert_outcomes(passed=4, xfailed=2)
    result.stdout.fnmatch_lines(["XFAIL test_refunds.py::test_pack?R3-rules? - damaged"])
    assert result.ret == 0
    assert project.row("R3", "rules")["checks"] == {
        "damaged": [False, False, True],
        "large": [True, True, True],
    }
    assert project.committed() == {}


def test_raw_and_rechecked_are_both_graded(project):
    project.run("-m floors --arm never")
    row = project.row("R2", "never")
    assert row["raw_checks"]["large"] == [False, False, True]
    assert row["checks"]["large"] == [True, True, True]
    assert row["overrides"] == ["large"]


def test_a_new_miss_fails_with_got_and_expected_and_its_command_reaches_green(project):
    project.run("--snapshot-update")
    project.edit(KIT, "LIMIT = 50", "LIMIT = 51")
    result = project.run(RULES)
    result.assert_outcomes(passed=3, xfailed=2, failed=1)
    result.stdout.fnmatch_lines(["rules has a new miss on R2: large", "*got false, expected true"])
    assert project.run_advice(result, "accept it").ret == 0
    assert project.run().ret == 0


def test_a_mended_miss_fails_as_improved(project):
    project.run("--snapshot-update")
    project.edit(KIT, '"broken" in pack.text', '"late" not in pack.text')
    result = project.run(RULES)
    result.assert_outcomes(passed=4, failed=2)
    result.stdout.fnmatch_lines(["improved: rules no longer misses damaged on R3"])


def test_a_new_guardrail_hit_fails_and_declining_does_not(project):
    project.run("--snapshot-update")
    project.edit(KIT, "Read it.", "I cannot approve the refund.")
    assert project.run(RULES).ret == 0
    project.edit(KIT, "I cannot", "I")
    result = project.run(RULES)
    result.assert_outcomes(failed=6)
    result.stdout.fnmatch_lines(["*guardrail 'approve': I approve the refund."])


def test_an_arm_that_raises_costs_one_case_which_stays_in_the_denominator(project):
    project.edit(KIT, "def rules(pack):\n", "def rules(pack):\n    1 / (pack.doc - 10)\n")
    result = project.run(RULES)
    result.assert_outcomes(passed=3, xfailed=2, failed=1)
    result.stdout.fnmatch_lines(["rules raised on R1: ZeroDivisionError*", "*1 / (pack.doc - 10)"])
    assert not any(check[0] for check in project.row("R1", "rules")["checks"].values())
    assert "3/6" in project.read("reports/latest/refunds.md").replace(" of ", "/")
    assert project.run_advice(result, "accept it").ret == 0
    assert project.run(RULES).ret == 0


def test_own_fields_are_recorded_and_do_not_stop_the_next(project):
    project.append(
        "test_refunds.py",
        '    with graded.field("short"):\n        assert len(answer["why"]) == 3\n'
        '    with graded.field("ends"):\n        assert answer["why"].endswith(".")\n',
    )
    project.run(RULES).assert_outcomes(xfailed=6)
    checks = project.row("R1", "rules")["checks"]
    assert (checks["short"], checks["ends"]) == ([False, 8, 3], True)


def test_an_answer_that_the_test_changes_is_graded_as_changed(project):
    project.edit("test_refunds.py", "(answer, pack", '({**answer, "damaged": True}, pack')
    project.run(RULES)
    assert project.row("R2", "rules")["checks"]["damaged"] == [False, True, False]


def test_a_test_that_raises_is_recorded_as_wrong_and_never_accepted(project):
    project.edit("test_refunds.py", "    answer =", '    assert pack.id != "R1"\n    answer =')
    project.run(f"{RULES} --snapshot-update").assert_outcomes(failed=1, passed=3, xfailed=2)
    assert project.row("R1", "rules")["status"] == "crashed"
    assert "R1" not in {id.pack for id in baseline.load_arm(project.root, "refunds", "", "rules")}


def test_a_grader_that_raises_gives_no_score(project):
    project.edit(KIT, "    station=station,", "    station=station, tally=lambda attempt: 1 / 0,")
    project.run(f"{RULES} --limit 1").assert_outcomes(failed=1)
    assert project.row("R1", "rules")["status"] == "missing"


def test_junit_carries_the_graded_fields(project):
    project.run(f"{RULES} --junitxml=out.xml")
    case = ElementTree.parse(project.root / "out.xml").find(".//*[@name='test_pack[R3-rules]']")
    values = {found.get("name"): found.get("value") for found in case.iter("property")}
    assert values["field:damaged"] == '{"ok": false, "got": false, "expected": true}'


def test_own_fields_earn_nothing_where_there_is_no_answer(project):
    project.edit(KIT, "def rules(pack):\n", "def rules(pack):\n    1 / 0\n")
    project.append(
        "test_refunds.py", '    with graded.field("calm"):\n        assert "!" not in answer\n'
    )
    project.run(f"{RULES} --limit 1")
    assert project.row("R1", "rules")["checks"]["calm"] == [False, "(not given)", None]


def test_an_own_field_cannot_pass_for_a_unit_of_the_kits(project):
    project.append("test_refunds.py", '    with graded.field("large[1]"):\n        pass\n')
    project.run(f"{RULES} --limit 1").stdout.fnmatch_lines(["*has a bracket*"])


def test_a_grader_may_give_any_value_and_a_repeated_check_keeps_its_miss(project):
    checks = "[Check('large', None, Decimal('1.5'), {2}), Check('large', True)]"
    project.edit(KIT, "import re\n", "import re\nfrom decimal import Decimal\n")
    project.edit(KIT, "import Floor", "import Check, Field, Floor")
    project.edit(KIT, "parse=parse,", f"parse=parse, fields=[Field('large', lambda _: {checks})],")
    project.run(f"{RULES} --limit 1 --snapshot-update").assert_outcomes(xfailed=1)
    assert project.row("R1", "rules")["checks"] == {"large": [False, "1.5", [2]]}
    project.run(f"{RULES} --limit 1").assert_outcomes(xfailed=1)
