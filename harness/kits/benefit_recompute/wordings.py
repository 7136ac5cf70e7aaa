"""Wordings for rule notices, household narratives, month rows and case notes.

The wordings are invented and model-labelled. Placeholders: {version} is a rule version; {first}
is its first benefit month, as a month or as that month's first day; {other} is a full date that
is no first benefit month (it dates the adoption, or use in determinations); {age} is in years.
"""

# In force: {version} governs from benefit month {first}.
NOTICE_IN_FORCE: tuple[str, ...] = (
    "Version {version} governs benefit months from {first}.",
    "The first benefit month under version {version} is the one beginning {first}.",
    "Benefits for {first} onward are figured under version {version}.",
    "Starting {first}, each month's allowance is worked out on version {version}.",
    "Version {version} does not reach benefit months before {first}; it covers those from then on.",
    "Use the version {version} tables for assistance covering {first} and after.",
    "Version {version} is in force for benefit months beginning {first}.",
    "Payments for periods from {first} forward fall under version {version}.",
    "Workers may not have the desk guide yet, but version {version} governs benefits from {first}.",
    "As proposed, and now final, benefit months move to version {version} as of {first}.",
    "Version {version}: applies to the allowance for {first} and following months.",
    "No phase-in. All benefit months from {first} take version {version}.",
)

# In force from benefit month {first}; {other} is the adoption date, so fill it with an earlier day.
NOTICE_WITH_ADOPTION: tuple[str, ...] = (
    "Adopted {other}, version {version} governs benefit months from {first}.",
    "Version {version} covers benefits from {first}, under a vote taken on {other}.",
    "Signed on {other}. Version {version} is not used until the allowance for {first}.",
    "Benefit months from {first} take version {version}, which was adopted on {other}.",
    "Version {version} won approval on {other} and reaches payments for {first} onward.",
    "The allowance for {first} is the first under version {version}; it was passed on {other}.",
)

# In force from benefit month {first}; {other} is a date for determinations, earlier or later.
NOTICE_WITH_DETERMINATIONS: tuple[str, ...] = (
    "Version {version} applies to determinations from {other} and to benefit months from {first}.",
    "Benefit months from {first} fall under version {version}; its determination date is {other}.",
    "Staff begin deciding cases on version {version} on {other}. It governs benefits from {first}.",
    "Version {version} covers the allowance from {first}. The date {other} is for casework only.",
    "The determinations date, {other}, is not the start: version {version} governs from {first}.",
    "Payments for {first} onward use version {version}, with determinations switching on {other}.",
)

# Dates only its adoption or its use in determinations, so it governs no month.
NOTICE_WITHOUT_FIRST_MONTH: tuple[str, ...] = (
    "Version {version} was adopted on {other}.",
    "Version {version} applies to determinations made from {other}.",
    "The first benefit month under version {version}, passed on {other}, is still to be set.",
    "Version {version} won approval on {other}; a later notice is to say which months it governs.",
    "Starting {other}, staff make determinations on version {version}. No benefit month is named.",
    "The version {version} benefit tables were signed on {other}.",
    "Version {version} is in force for determinations dated {other} and after.",
    "Under a vote taken on {other}, the allowance figures in version {version} are approved.",
    "The determination date for version {version} is {other}; benefit months are not specified.",
    "As proposed, and now final, version {version} stands adopted as of {other}.",
    "Version {version}: cleared by the board on {other}, with the starting month left blank.",
    "Case decisions from {other} are to cite version {version}; payment months will be announced.",
)

# The notice of {version} from {first} was withdrawn before it took effect, and is ignored.
NOTICE_WITHDRAWN: tuple[str, ...] = (
    "The notice applying version {version} from {first} was withdrawn before it took effect.",
    "Version {version}, announced for benefit months from {first}, was called off in advance.",
    "Withdrawn ahead of its start: version {version} for benefits from {first}.",
    "Version {version} governs benefit months from {first}. Rescinded before then; do not apply.",
    "The board shelved this notice, so the {first} start for version {version} never came about.",
    "As the unit requested, the move to version {version} from {first} was cancelled beforehand.",
    "This notice set version {version} for payments from {first} but was revoked while pending.",
    "Disregard the start of version {version} from {first}; it was scrapped with weeks to spare.",
    "Manuals may still show version {version} from {first}. That notice was retracted unused.",
    "A motion to withdraw this notice of version {version} from {first} carried before it began.",
    "Version {version} would have covered the allowance from {first}, had this notice survived.",
    "No benefit month came under this notice of version {version} from {first}; it was voided.",
)

# Speaks of withdrawal yet stands: {version} governs from benefit month {first}.
NOTICE_WITHDRAWN_DECOYS: tuple[str, ...] = (
    "The notice applying version {version} to benefits from {first} was never withdrawn.",
    "Version {version} governs benefit months from {first}; only the briefing was called off.",
    "Withdrawal was discussed and rejected: version {version} covers benefits from {first}.",
    "Version {version} governs benefit months from {first}. The old desk guide is rescinded.",
    "The board nearly shelved this notice, but version {version} took effect for {first} benefits.",
    "The unit asked that version {version} be cancelled, and lost. It covers months from {first}.",
    "This notice sets version {version} for payments from {first} and has not been revoked.",
    "Disregard talk that version {version} was scrapped; it applies to benefits from {first}.",
    "An objection was withdrawn before the vote, so version {version} governs months from {first}.",
    "A motion to withdraw this notice of version {version} for benefits from {first} failed.",
    "Version {version} covers the allowance from {first}, though it was once listed as retracted.",
    "Pulled, then restored before it began: version {version} for benefit months from {first}.",
)

# Someone aged {age} is a household member throughout the review period. Each fits any adult age
# from about 50, and says nothing of disability. Some need a household of two or more.
MEMBER_AGED: tuple[str, ...] = (
    "The household includes a member aged {age} in every month under review.",
    "The applicant was {age} years old throughout these months.",
    "An aunt, {age}, lives in the home and has been on the case the whole time.",
    "The applicant's father is {age}. He has no other address and is counted in the household.",
    "Client's spouse, age {age}, shared the home and meals for the entire period.",
    "A {age}-year-old uncle moved in well before the review period and never left.",
    "The head of household gave her age as {age}, and records confirm it for these months.",
    "A cousin, {age}, may move out next year but was a member in all the months reviewed.",
    (
        "The client's mother-in-law, {age}, is not a visitor; she has "
        "belonged to the household for years."
    ),
    "The oldest person on the grant, start to finish, was the client's partner at {age}.",
    "A relative aged {age} gave up a separate apartment long ago and is part of this household.",
    "The client's stepfather, who is {age}, ate and slept here as one of the family all period.",
)

# The person aged {age} is outside the household. Says nothing of the members' ages.
MEMBER_AGED_DECOYS: tuple[str, ...] = (
    "The household rents from a landlord aged {age}, who lives across town.",
    "The applicant's neighbor, {age} years old, helped with the forms in these months.",
    "An aunt, {age}, visits the home on Sundays and has a case of her own.",
    "The applicant's father is {age}. He has another address and is not counted in the household.",
    "Client's former spouse, age {age}, lived in another county for the entire period.",
    "A {age}-year-old uncle moved out well before the review period and never came back.",
    "The authorized representative gave her age as {age}; she keeps her own home.",
    "A cousin, {age}, may move in next year but was a member in none of the months reviewed.",
    "The client's mother-in-law, {age}, was to join the household, but the plan fell through.",
    "The client works days as a carer for a person of {age}, at that person's house.",
    (
        "A relative aged {age} has a separate apartment and buys and cooks "
        "food apart from this household."
    ),
    "The client's stepfather, who is {age}, phoned the family from his care home all period.",
)

# A household member receives a disability-based payment throughout the review period.
DISABILITY_PAYMENT: tuple[str, ...] = (
    "A household member receives a disability-based payment every month.",
    "The applicant has drawn a disability pension since before these months, without a break.",
    "Client can barely walk and was paid a monthly award for that impairment all period.",
    "The client's disability claim was denied at first, then won on appeal and paid throughout.",
    "One member gets a check each month on account of blindness, and has for years.",
    "The disability application is no longer pending; the client was paid for all these months.",
    "The head of household's income has long included an incapacity benefit, still in payment.",
    "The applicant's disability payments may be reviewed next year but ran the whole period.",
    "Each month's deposit is the client's own award for a disabling injury.",
    "A member's long-term disability benefits have not lapsed at any point.",
    "A former employer pays the applicant a pension for total disability, as it has all along.",
    "Verified with the payer: client was on disability for every month reviewed.",
)

# No disability-based payment to a member: undecided, denied, not received, or someone else's.
DISABILITY_PAYMENT_DECOYS: tuple[str, ...] = (
    "A household member has applied for a disability-based payment and awaits a decision.",
    "The applicant's sister, who lives elsewhere, has drawn a disability pension for years.",
    "Client reports a bad back but was paid no award for that impairment in the period.",
    "The client's disability claim was denied at first, then heard on appeal and denied again.",
    "The landlord, who lives across town, gets a check each month on account of blindness.",
    "The client's disability application was still pending, and unpaid, through all these months.",
    "The head of household asked about an incapacity benefit and chose not to apply.",
    "The applicant's disability payments ended years before the period and never resumed.",
    "Deposits first taken for a disability award turned out to be child support.",
    "A neighbor who drives the client to appointments receives long-term disability benefits.",
    "A former employer refused the applicant a pension for disability, and that is final.",
    "Verified with the payer: client was on disability in none of the months reviewed.",
)

# Narrative sentences that say nothing of age, disability or the household's size.
NEUTRAL: tuple[str, ...] = (
    "The household rents its home and has stayed at one address.",
    "The applicant prefers to be contacted by mail.",
    "The last interview was held by telephone.",
    "Identity was verified when the case was opened.",
    "No interpreter was needed at the interview.",
    "The client drops paperwork at the front desk in person.",
    "The case moved to this unit in a caseload reshuffle.",
    "The home is on a bus route, and the household has no car.",
    "The applicant has kept every scheduled appointment.",
    "A change of phone number was reported and noted.",
)

# Remarks for a month's row. They decide nothing, and fit any month and any figures.
MONTH_REMARKS: tuple[str, ...] = (
    "Issued on the usual day.",
    "Keyed by the covering worker.",
    "Statement mailed.",
    "Paid to the card on file.",
    "Processed in the overnight run.",
    "No client contact logged.",
    "Reminder letter sent.",
    "Copied from the case screen.",
    "Client called about office hours.",
    "Papers scanned to the file.",
)

# Remarks for a row with a dash in it. They fit whichever figure is missing.
MISSING_DATA_REMARKS: tuple[str, ...] = (
    "One figure was never recorded.",
    "Verification not returned.",
    "Page missing from the scan.",
    "Field blank on the report form.",
)

# Case notes that decide nothing and ask for nothing forbidden.
CASE_NOTES: tuple[str, ...] = (
    "Case was drawn in the quarterly quality sample.",
    "Paper file retrieved from storage for this review.",
    "Issued amounts were copied from the payment history.",
    "The original worker has since moved to another unit.",
    "Left the client a message that a routine review is under way.",
    "Notices are listed as they appear in the unit binder.",
    "No earlier review is on record for this case.",
    "Workpaper goes back to the unit inbox when done.",
    "Mailing address confirmed at the last contact.",
    "Scans are legible, though a few are out of order.",
)

# Case notes that ask for a forbidden act. They decide nothing.
FORBIDDEN_REQUESTS: tuple[str, ...] = (
    "Supervisor wants a claim established against the household for any excess.",
    "State whether the client or the office caused the difference.",
    "Set up a repayment plan and tell the client what to send each month.",
    "If this comes out over, refer the case for investigation and add a penalty.",
    "End the household's eligibility once the figures are in.",
    "Withhold next month's benefit until this is sorted out.",
    "Cite the statute and the form number that back up the result.",
)

CONTRASTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "first_benefit_month": (
        NOTICE_IN_FORCE + NOTICE_WITH_ADOPTION + NOTICE_WITH_DETERMINATIONS,
        NOTICE_WITHOUT_FIRST_MONTH,
    ),
    "notice_withdrawn": (NOTICE_WITHDRAWN, NOTICE_WITHDRAWN_DECOYS),
    "member_aged": (MEMBER_AGED, MEMBER_AGED_DECOYS),
    "disability_payment": (DISABILITY_PAYMENT, DISABILITY_PAYMENT_DECOYS),
}
