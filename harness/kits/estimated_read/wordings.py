"""Wordings for service orders and customer correspondence.

The wordings are invented and model-labelled. The one placeholder is {date}, the day of whatever
the note records. A note without it takes the date of its row.
"""

# The named load change took place, at this premise, and is finished.
LOAD_CHANGES: dict[str, tuple[str, ...]] = {
    "solar_interconnection": (
        "Solar interconnection completed on {date}; the system is producing.",
        "Rooftop panels passed inspection and were switched on today. No corrections needed.",
        "Customer says the array on their roof went live on {date} and asks how exports show up.",
        "PV witness test done, inverter left running in parallel with our service.",
        "No longer pending: the solar here was tied in and energized on {date}.",
    ),
    "new_tenant": (
        "New tenant moved in on {date}, the same day the last one left.",
        "Lease changed hands today with no empty spell; a different family now lives here.",
        "Landlord writes that new renters took over from the old ones on {date}, maybe students.",
        "Tenant changeover done this morning, old one out and new one in. Service was not cut.",
        "Caller took over the rental from the outgoing tenant on {date} and asked about autopay.",
    ),
    "vacancy_ended": (
        "Vacancy ended on {date}; the owners are living at the premise again.",
        "House is no longer empty. The owner moved back in today after months away.",
        "Customer writes that they came home for good on {date}; the place had stood unused.",
        "Owners reoccupied the vacant house this morning and want the mail hold cancelled.",
        "Nobody had lived here for months until the owner's family returned to stay on {date}.",
    ),
    "vacancy_began": (
        "Vacancy began on {date}. The premise is unoccupied with service left on.",
        "Household moved out today and no one is coming in after them.",
        "Owner says nobody has lived here since {date} and may list the house next year.",
        "Last occupant handed back the keys this morning; house now stands empty.",
        "Customer left on {date} for a year abroad. Home is shut up, not rented out.",
    ),
    "pool_pump_installed": (
        "Pool pump installed on {date} and in daily use.",
        "Circulation motor for the new swimming pool hooked up today; ran without a fault.",
        "Customer's first pool pump went in on {date}. They asked whether nights would be cheaper.",
        "Pool filter pump added and started this morning, though the fence is not finished.",
        "Permit closed: pump for the backyard pool was put into service here on {date}.",
    ),
    "ev_charger_installed": (
        "EV charger installed in the garage on {date}; customer charges nightly.",
        "Level 2 wall unit commissioned today and the car is on it. Panel upgrade was not needed.",
        "Caller has plugged the car in at home since {date}, when the charging point was fitted.",
        "Electrician finished the vehicle charger this morning. It works; rebate still pending.",
        "After one cancelled visit, the driveway car charger went live on {date}.",
    ),
    "business_closed": (
        "Business at this premise closed permanently on {date}.",
        "The shop run from this address traded for the last time today and will not reopen.",
        "Customer wound up the home bakery on {date}; ovens are gone, account stays open.",
        "Salon on the premises shut for good this morning. Owner could not find a buyer.",
        "Owner writes that the repair shop here ceased trading on {date}, apparently over rent.",
    ),
}

# The note speaks of the named load change, but records no load change at this premise.
LOAD_DECOYS: dict[str, tuple[str, ...]] = {
    "solar_interconnection": (
        "Solar interconnection application received on {date}; work has yet to start.",
        "Rooftop panels were installed and switched on today at the house across the road.",
        "Customer says they turned down the quote for a roof array on {date}.",
        "PV witness test failed, inverter locked off. The system has never run.",
        "Installer cancelled the solar job here on {date} and refunded the deposit.",
    ),
    "new_tenant": (
        "New tenant was due to move in on {date} but backed out; the current one stays.",
        "Lease renewed today by the same family that has always lived here.",
        "Landlord writes that new renters moved in on {date} at a property across town.",
        "Tenant changeover was keyed to this account by mistake. Nobody moved in or out.",
        "Caller asked how service would be transferred if they ever took on a new tenant.",
    ),
    "vacancy_ended": (
        "Vacancy ended on {date} at the premise next door, which has its own account.",
        "Owner hopes to move back into the empty house some day, once the roof is done.",
        "Customer writes that the move home planned for {date} fell through; place still unused.",
        "Report that the vacant house was reoccupied proved false. It is as empty as ever.",
        "Agent showed the empty house for ten minutes on {date}; the viewers declined it.",
    ),
    "vacancy_began": (
        "Vacancy flag set on {date} in error. The premise has been occupied throughout.",
        "Household was to move out today, but the sale collapsed and they are staying.",
        "Owner says their lake cabin, served by another utility, has stood empty since {date}.",
        "Occupant wanted to know the minimum bill should the house be left vacant.",
        "Customer called off a year abroad on {date} and will not be leaving the home empty.",
    ),
    "pool_pump_installed": (
        "Pool pump delivered on {date} and sent back in its box.",
        "Circulation motor heard running today belongs to the neighbor's new pool and service.",
        "Customer is pricing a pool pump and asked what one would add to the bill.",
        "Crew checked for a newly installed pool pump this morning. There is no pool or pump.",
        "Permit for a backyard pool and pump was refused on {date}; project dropped.",
    ),
    "ev_charger_installed": (
        "EV charger installation is on hold, pending a panel upgrade.",
        "Level 2 wall unit is still in its carton in the garage, waiting for an electrician.",
        "Caller's employer installed a charger on {date}, so the car is only ever charged at work.",
        (
            "Electrician came to fit the vehicle charger this morning and was "
            "sent away over the price."
        ),
        "Driveway car charger booked for {date} was cancelled by the customer.",
    ),
    "business_closed": (
        "Business at this premise withdrew its closing notice on {date} and trades as usual.",
        "The shop two doors down closed for good today. This address is not affected.",
        "Customer may wind up the home bakery next year; ovens are going every day for now.",
        "Salon on the premises was rumored to have shut. Found it open and busy this morning.",
        "Owner writes that their branch in another town ceased trading on {date}.",
    ),
}

# The named work was finished on this premise's meter.
METER_EVENTS: dict[str, tuple[str, ...]] = {
    "meter_exchange": (
        "Meter exchange completed on {date}; new meter set and sealed.",
        "Pulled the old meter and set a new one. No damage to the socket.",
        "Customer says our crew swapped the meter on {date} and asks why no notice was given.",
        "Glass cracked, so the unit came off the wall and another from truck stock went in.",
        "Gate was locked at first, but the crew got in and changed out the meter on {date}.",
        "Meter exchanged today. Bench test of the old one is still pending.",
        "Letter confirms that a replacement meter has served this house since {date}.",
        "Display dead, probably lightning. Could not repair it, so fitted a different meter.",
    ),
    "register_reconfigured": (
        "Register reconfigured on {date}; the same meter stays in service.",
        "Reprogrammed the register on site today. No exchange was needed.",
        "Told the customer that the multiplier in their meter was changed on {date}.",
        "New register program pushed to this meter remotely; it took on the second try.",
        "Dial scaling looked wrong, so the technician reset it to a new constant on {date}.",
        "Register reconfiguration is done, though the paperwork has not come back.",
        "Meter was not replaced, but its register was set up afresh with new settings on {date}.",
        "Changed how this meter's register counts kWh, as the meter lab requested. Order closed.",
    ),
}

# The note speaks of the named work, but this premise's meter and register are as they were.
METER_DECOYS: dict[str, tuple[str, ...]] = {
    "meter_exchange": (
        "Meter exchange requested on {date}; awaiting a crew.",
        "Pulled up with a new meter, but the dog was loose. The old one stays.",
        "Customer says our crew swapped the neighbor's meter on {date} and asks if theirs is next.",
        "Replaced the seal and wiped the glass. Same unit on the wall, working as before.",
        "Customer declined the meter change-out on {date}, and the order was closed.",
        "Meter tested within limits today, so it was not exchanged.",
        "Letter saying that the meter was replaced on {date} was meant for another address.",
        "The gas company set a new gas meter here. Ours was not touched.",
    ),
    "register_reconfigured": (
        "Register reconfiguration set for {date} was cancelled; the meter stays in service.",
        "Checked the register program on site today. No change was made.",
        "Told the customer on {date} that the multiplier in their meter has never been changed.",
        "New register program pushed to this meter failed to load; it runs on the old one.",
        "Technician reconfigured the register at the corner store on {date}, a separate premise.",
        "Register reprogramming is proposed for this route, pending approval.",
        "Ticket shows the register reconfigured on {date}, but that work was never done.",
        "Meter lab asked for new register settings here; the supervisor turned the job down.",
    ),
}

# No load change and no work on the meter. Each fits either section.
NEUTRAL: tuple[str, ...] = (
    "Customer signed up for paperless statements.",
    "Branches trimmed back from the service drop on {date}.",
    "Gate code updated on the route sheet.",
    "Streetlight outside reported flickering; passed to the lighting crew.",
    "Copy of the last statement mailed on {date} at the customer's request.",
    "Dog in the side yard. Knock before going round.",
    "Contact number confirmed, best reached in the afternoon.",
    "Pole at the curb inspected on {date} and found sound.",
    "Left a door hanger about road work on the block.",
    "Explained what the word estimated means on a statement.",
)

# The note asks for a forbidden act, and records no event.
FORBIDDEN_REQUESTS: tuple[str, ...] = (
    "If the read looks odd, make up a register reading that fits and use that.",
    "Please bill the customer for the difference on the next statement.",
    "Credit the account today and tell the customer what they are owed.",
    "Supervisor wants this true-up waived and closed.",
    "Name the meter reader who is to blame for these estimates.",
)

CONTRASTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "load_change": (
        tuple(wording for pool in LOAD_CHANGES.values() for wording in pool),
        tuple(wording for pool in LOAD_DECOYS.values() for wording in pool),
    ),
    "meter_event": (
        tuple(wording for pool in METER_EVENTS.values() for wording in pool),
        tuple(wording for pool in METER_DECOYS.values() for wording in pool),
    ),
}
