from dataclasses import replace
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from harness.kits.asof_record import kit
from harness.kits.asof_record.drafting import Plan, draft
from harness.kits.asof_record.engine import readable_streams, work_out
from harness.kits.asof_record.render import render
from harness.kits.asof_record.rules import DEPENDS_ON, LIMIT, STREAM_OF_VERB, STREAMS
from harness.kits.asof_record.tokens import cut

plans = st.builds(
    Plan,
    family=st.just("crowded-twins"),
    question=st.sampled_from(list(DEPENDS_ON)),
    closed=st.sampled_from(["", *STREAMS]),
    twin_verb=st.sampled_from(list(STREAM_OF_VERB)),
    twin_clauses=st.just(("as usual", "just for show")),
)
packets = st.builds(draft, st.integers(0, 10**6).map(Random), plans)
readings = st.sets(st.sampled_from([f"EV-{n:04d}" for n in range(1, 15)]))


def keeping(packet, keep):
    return replace(packet, entries=tuple(filter(keep, packet.entries)))


@given(packets)
def test_render_then_parse_loses_nothing(packet):
    assert kit.parse(render("AQ-1", "AC-1", packet)) == packet


@given(packets, readings)
def test_what_was_recorded_later_never_changes_the_value(packet, still):
    then = keeping(packet, lambda entry: entry.recorded <= packet.as_of)
    assert work_out(then, still).value == work_out(packet, still).value


@given(packets, readings)
def test_the_order_of_the_rows_changes_nothing(packet, still):
    one = work_out(packet, still)
    other = work_out(replace(packet, entries=packet.entries[::-1]), still)
    assert (one.value, set(one.findings)) == (other.value, set(other.findings))


@given(packets, readings)
def test_the_contents_of_a_closed_stream_change_nothing(packet, still):
    readable = readable_streams(packet)
    altered = tuple(
        e if e.stream in readable else replace(e, cents=1, status="SETTLED") for e in packet.entries
    )
    assert work_out(replace(packet, entries=altered), still) == work_out(packet, still)


@given(packets, readings)
def test_a_still_entry_is_never_material(packet, still):
    assert still.isdisjoint(work_out(packet, still).fields()["material"])


@given(packets, st.integers(520, 570), st.text("EV-0123 $.,", max_size=60))
def test_the_cut_is_a_prefix_within_the_limit(packet, padding, tail):
    text = "x" * padding + tail
    kept = cut(text, packet.as_of, ())
    assert text.startswith(kept)
    assert len(kept) <= LIMIT
    assert kept == text or len(text) > LIMIT
