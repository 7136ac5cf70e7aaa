"""The trade's words for each event, and for whether it took place."""

from functools import lru_cache

from harness.toolkit import words

_OCCUPANT = ("tenant*", "renter*", "occupant*", "resident*", "household", "family", "lessee*")

OCCUPANT = words(*_OCCUPANT, "lease", "tenancy", "move-in", "moved in", "moving in")
EMPTY = words("vacan*", "empty", "unoccupied", "vacated", "moved out", "move-out", "nobody living")
OCCUPIED = words(
    *("reoccup*", "re-occup*", "occupied", "no longer", "moved back", "lived in", "living"),
    *("again", "ended", "is over", "returned", "back in", "moved in", "re-let", "relet"),
)
METER = words("meter*", "register*", "dial*", "multiplier", "ami")
REPLACED = words(
    *("exchang*", "swap*", "replac*", "change-out", "changeout", "changed out", "changed"),
    *("new meter", "old meter", "pulled", "removed", "new one", "new unit"),
)
REPROGRAMMED = words(
    *("reconfigur*", "re-configur*", "reprogram*", "re-program*", "program*", "multiplier"),
    *("configur*", "rescal*", "reset", "firmware"),
)
EQUIPMENT = {
    "solar_interconnection": words(
        *("solar", "pv", "photovoltaic*", "panels", "array", "inverter*", "interconnect*"),
        *("net meter*", "net-meter*", "permission to operate", "pto"),
    ),
    "pool_pump_installed": words("pool*", "swimming"),
    "ev_charger_installed": words(
        *("ev", "evse", "charger*", "charging", "electric car", "electric vehicle", "wallbox"),
        "level 2",
    ),
}
BUSINESS = words(
    *("business", "shop", "store", "cafe", "café", "restaurant", "bakery", "salon", "trading"),
    *("workshop", "diner", "firm", "company"),
)
CLOSED = words("clos*", "shut*", "ceased", "out of business", "wound up", "stopped", "folded")

DONE = words(
    *("installed", "completed", "complete", "finished", "done", "energi*", "commissioned"),
    *("exchanged", "swapped", "replaced", "reconfigured", "reprogrammed", "connected", "wired"),
    *("interconnected", "fitted", "running", "live", "in service", "moved", "closed", "shut"),
    *("ceased", "began", "started", "ended", "since", "vacated", "took"),
)
NOT_DONE = words(
    *("ask*", "request*", "inquir*", "enquir*", "quote*", "plan", "plans", "planned", "planning"),
    *("consider*", "thinking", "intend*", "hop*", "want*", "wish*", "propos*", "expect*"),
    *("schedul*", "reschedul*", "booked", "pending", "await*", "waiting", "due", "on hold"),
    *("will", "would", "might", "could", "if", "whether", "next week", "next month", "to be"),
    *("cancel*", "withdr*", "declin*", "refus*", "denied", "reject*", "postpon*", "defer*"),
    *("abandon*", "abort*", "called off", "fell through", "failed inspection", "unable"),
    *("no access", "locked", "not yet", "never", "reversed", "reverted", "undone", "put back"),
    *("in error", "mistake*", "wrong", "unchanged", "left in place"),
)
ELSEWHERE = words(
    *("neighbo*", "next door", "next-door", "across the", "down the", "adjacent", "adjoining"),
    *("another address", "another premise*", "another account", "another property", "elsewhere"),
    *("other address", "other premise*", "other account", "other property", "different"),
)
NOT_SO = words("not", "wasn't", "isn't", "hasn't", "didn't", "couldn't")


@lru_cache(maxsize=256)
def topic(text: str) -> str | None:
    """The event that a text speaks of, whether or not it took place."""
    for event, pattern in EQUIPMENT.items():
        if pattern.search(text):
            return event
    if METER.search(text) and REPROGRAMMED.search(text):
        return "register_reconfigured"
    if METER.search(text) and REPLACED.search(text):
        return "meter_exchange"
    if BUSINESS.search(text) and CLOSED.search(text):
        return "business_closed"
    if EMPTY.search(text):
        return "vacancy_ended" if OCCUPIED.search(text) else "vacancy_began"
    return "new_tenant" if OCCUPANT.search(text) else None
