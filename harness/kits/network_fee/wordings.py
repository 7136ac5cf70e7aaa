"""Wordings for network bulletins and for clearing, billing and treasury notes.

The wordings are invented and model-labelled. The generator adds the prefix that names the desk.
Placeholders: {batch} and {other} are batch ids; {version} and {replacement} are schedule
versions; {code} is a fee code; {row} is a correction's row id and {bulletin} the bulletin that
made it; {days} is a number of days. {date} is the day of what the note records, {until} a
version's deferred start, and {effective} a replacement's start. A wording has at most one date.
In a decoy, {date} must be on or before the AS AT date, since some decoys undo an event on it.
"""

# POSTED batch {batch} was reversed or voided (on {date}, if given), so it is not billable.
BATCH_REVERSED: tuple[str, ...] = (
    "Batch {batch} was reversed in full on {date}.",
    "{batch} voided. It should not have been posted.",
    "We backed {batch} out on {date}; no item in it remains on the books.",
    "{batch} turned out to be test traffic and has been struck from the activity.",
    "The requested reversal of {batch} went through on {date}.",
    "Every item in {batch} was unwound on {date}, though the extract still shows it.",
    "Void of {batch} is no longer pending. It is done.",
    "Could not repair the file behind {batch}, so the whole batch was cancelled on {date}.",
    "{batch} was probably a switch replay; either way, we have reversed all of it.",
    "An equal and opposite entry wiped out {batch} on {date}.",
    "Shift lead signed off and {batch} was voided on {date}. Nothing replaces it.",
    "{batch} belonged to another member and has been taken off our counts for good.",
)

# {batch} stands as posted.
BATCH_REVERSED_DECOYS: tuple[str, ...] = (
    "A request to have batch {batch} reversed in full was declined on {date}.",
    "{batch} was not voided. It stays posted.",
    "We backed {batch} out by mistake and put it back on {date}; every item counts.",
    "{batch} looked like test traffic but has been confirmed as real activity.",
    "Reversal of {batch} was requested on {date} and awaits approval.",
    "The report job for {batch} was cancelled on {date}; the batch itself is unchanged.",
    "Void of {batch} is still pending sign-off.",
    "If the file behind {batch} proves bad, the whole batch will be unwound.",
    "A duplicate alert on {batch} was voided on {date}. The items are good.",
    "The entry meant to wipe out {batch} was rejected on {date}, so the batch stands.",
    "Shift lead asked what it would take to get {batch} reversed. Nothing was done.",
    "Word that {batch} had been taken off our counts was a mix-up with another member.",
)

# {batch} was run again as {other} (on {date}, if given): {batch} is dropped and {other} stands.
BATCH_RERUN: tuple[str, ...] = (
    "Batch {batch} was run again as {other} on {date}.",
    "{other} is the re-run of {batch} and takes its place.",
    "{batch} did not balance, so we resubmitted it as {other} on {date}. Only the second counts.",
    "Count {other}, not {batch}: the same items were sent through a second time.",
    "{batch} has been superseded by its re-run, {other}.",
    "{other} replaced {batch} on {date} after the first pass failed validation.",
    "The requested replay of {batch} finished on {date} under the new number {other}.",
    "{other} carries everything that was in {batch}, reprocessed; the original is dropped.",
    "Header on {batch} may have been corrupt. We rebuilt the batch as {other} on {date}.",
    "{other} was cut on {date} as a fresh run of {batch}, which no longer stands.",
    "Same traffic, two numbers: {batch} was the failed attempt and {other} is the good one.",
    "We kept {other} and threw out {batch} on {date}, the one being a redo of the other.",
)

# No batch was run again as another: {batch} and {other} both stand.
BATCH_RERUN_DECOYS: tuple[str, ...] = (
    "A proposal to have {batch} run again as {other} was declined on {date}.",
    "{other} is not a re-run of {batch}; both stand.",
    "{batch} was thought to have been resubmitted as {other}. A check on {date} disproved it.",
    "Count {other} as well as {batch}: the totals look alike but the items differ.",
    "Audit asks whether {batch} is superseded by {other}.",
    "{other} ran straight after {batch} on {date}, each with its own traffic.",
    "The replay of {batch} into {other} was cancelled on {date} before it began.",
    "{other} and {batch} had their summary reports reprocessed; the batches are unchanged.",
    "Request of {date} to rebuild {batch} under the number {other} is pending.",
    "{other} was tagged as replacing {batch} in error. Tag removed on {date}; keep both.",
    "Same switch, two files: {batch} is one set of merchants and {other} is a second.",
    "We would only swap in {other} for {batch} if the first pass failed, and it passed.",
)

# HELD batch {batch} was released into the billing month (on {date}, if given), so it is billable.
HOLD_RELEASED: tuple[str, ...] = (
    "Held batch {batch} was released into the billing month on {date}.",
    "{batch} is no longer on hold and counts in the invoiced month.",
    "Review found nothing wrong with {batch}; it was let through to the billed month on {date}.",
    "{batch} released. Include it in the month that this invoice covers.",
    "The requested release of {batch} into the billing month was carried out on {date}.",
    "{batch} came out of suspense on {date} and posted to the period under reconciliation.",
    "The extract may still say held, but {batch} has been cleared into the billed month.",
    "Risk took its block off {batch} on {date}. The items go in the invoiced month, not the next.",
    "We freed {batch} and booked it to its original business dates.",
    "{batch}, pending until {date}, was posted that day to the month being billed.",
    "Sign-off came on {date} and {batch} joined the billable activity for this invoice.",
    "Hold on {batch} removed without conditions; it is part of the billing month.",
)

# {batch} stays out of the billing month.
HOLD_RELEASED_DECOYS: tuple[str, ...] = (
    "Release of held batch {batch} into the billing month was requested on {date}.",
    "{batch} remains on hold and does not count in the invoiced month.",
    "Review of {batch} began on {date}; it may be let through to the billed month if it passes.",
    "{batch} released, but into the month after the one that this invoice covers.",
    "Risk declined on {date} to release {batch} into the billing month.",
    "{batch} came out of suspense by mistake and went straight back in on {date}.",
    "The paperwork for {batch} has been cleared for filing. The batch is still held.",
    "A ticket says that the block came off {batch} on {date}. That is wrong; it never did.",
    "We would like {batch} freed and booked, but have had no answer.",
    "Posting {batch} to the month being billed is pending sign-off.",
    "The release scheduled for {batch} was cancelled on {date}.",
    "Hold on {batch} extended; it is to be left out of the billable activity.",
)

# The start of {version} is put back to {until}; it is not in force before that day.
VERSION_DEFERRED: tuple[str, ...] = (
    "Schedule {version} is deferred to {until}.",
    "{version} will not take effect until {until}, whatever the register shows.",
    "Members asked for more time and got it: {version} now starts on {until}.",
    "The effective date of {version} has been postponed to {until}.",
    "Go-live for {version} has slipped to {until}. No earlier activity is priced under it.",
    "{until} is the new start date for {version}; disregard the one first announced.",
    "The proposed deferral of {version} to {until} is approved and final.",
    "Rates in {version} are on ice and first apply on {until}.",
    "As some members may not be ready, the network has pushed {version} back to {until}.",
    "{version} is not cancelled, only delayed. It comes into force on {until}.",
    "Keep to the prior schedule until {until}, when the rescheduled {version} begins.",
    "The network has deferred {version}, pending system changes, and fixed its start at {until}.",
)

# {version} starts on the date in the register.
VERSION_DEFERRED_DECOYS: tuple[str, ...] = (
    "Schedule {version} is not deferred to {until}.",
    "{version} takes effect as the register shows, despite talk of a delay until {until}.",
    "Members asked for {version} to start on {until} instead and were turned down.",
    "The training webinar on {version} has been postponed to {until}.",
    "Go-live for {version} could slip to {until}. No decision has been taken.",
    "{until} was floated as a new start date for {version}; the one first announced holds.",
    "The proposed deferral of {version} to {until} is awaiting a vote.",
    "Printed copies of {version} are delayed until {until}; its rates apply on time.",
    "The notice that pushed {version} back to {until} went out in error and is retracted.",
    "The deferral of {version} to {until} is cancelled. The original start stands.",
    "A working group recommends holding {version} over until {until}.",
    "The network has deferred the feedback deadline for {version} to {until}, and nothing else.",
)

# {version} is withdrawn. {replacement} replaces it, and counts from {effective}.
VERSION_REPLACED: tuple[str, ...] = (
    "Schedule {version} is withdrawn and replaced by {replacement}, effective {effective}.",
    "{replacement} takes effect on {effective} in place of {version}, which is withdrawn.",
    "Do not use {version}; the network has pulled it. {replacement} applies from {effective}.",
    "From {effective} the schedule is {replacement}. {version} has been scrapped altogether.",
    "{version} had errors and is recalled. Its successor, {replacement}, runs from {effective}.",
    "{replacement}, in force from {effective}, is issued to stand in for the cancelled {version}.",
    "The proposal to withdraw {version} was adopted, with {replacement} starting on {effective}.",
    "Price under {replacement} as of {effective}; {version} is no longer a valid schedule.",
    (
        "{version} is revoked. Members may not yet have {replacement}, but it "
        "governs from {effective}."
    ),
    "As members requested, {replacement} comes in on {effective} and {version} is struck out.",
    "The network took back {version} and reissued it as {replacement}, effective {effective}.",
    "{replacement} (start date {effective}) supersedes {version}, now withdrawn in full.",
)

# {version} stands, and {replacement} does not take effect.
VERSION_REPLACED_DECOYS: tuple[str, ...] = (
    "Schedule {version} is not withdrawn, nor replaced by {replacement} effective {effective}.",
    "{replacement} would take effect on {effective} in place of {version}, if ever approved.",
    "Keep using {version}; the network has dropped its plan for {replacement} from {effective}.",
    "{replacement}, drafted to start on {effective}, has been scrapped. {version} stands.",
    "Members asked that {version} be recalled for {replacement} from {effective}. Declined.",
    "{replacement} is out for comment as a possible successor to {version} from {effective}.",
    "The proposal to withdraw {version}, with {replacement} starting on {effective}, is pending.",
    "A notice that {replacement} supersedes {version} as of {effective} was issued in error.",
    "{version} is still valid. The switch to {replacement} dated {effective} is cancelled.",
    "Our test system alone has {replacement} replacing {version} from {effective}, as a drill.",
    "The network voted against reissuing {version} as {replacement}, effective {effective}.",
    "{replacement} (start date {effective}) is withdrawn in full, and {version} is unaffected.",
)

# Fee code {code} is retired from {date}.
CODE_RETIRED: tuple[str, ...] = (
    "Fee code {code} is retired from {date}.",
    "{code} is no longer charged, with effect from {date}.",
    "The network has discontinued {code} as of {date}. Nothing replaces it.",
    "From {date} there is no such fee as {code}, though the schedule may still list it.",
    "The proposed retirement of {code} is confirmed, effective {date}.",
    "{code} comes off the price list for good on {date}.",
    "At members' request, {code} is abolished for activity on or after {date}.",
    "Sunset date for {code} is fixed at {date}; the fee does not apply from that day.",
    "{code} retired effective {date}. Other codes are unchanged.",
    "Strike {code} from every schedule starting {date}; the network has ended it.",
    "Following its pricing review, the network scrapped {code} from {date}.",
    "{date} is the first day on which {code} ceases to exist as a fee.",
)

# {code} stays in the schedule.
CODE_RETIRED_DECOYS: tuple[str, ...] = (
    "Fee code {code} may be retired from {date}; undecided.",
    "{code} is still charged after {date}, with no end planned.",
    "The network has discontinued the paper report for {code} as of {date}. The fee stays.",
    "Talk of {code} being dropped from {date} is mistaken.",
    "The proposed retirement of {code}, effective {date}, was rejected.",
    "{code} would come off the price list on {date} if the board agreed.",
    "Members have asked for {code} to be abolished for activity on or after {date}.",
    "The sunset of {code} set for {date} is cancelled; the fee continues to apply.",
    "Old help page for {code} retired effective {date}. Pricing is unchanged.",
    "{code} was listed among the fees ending on {date} by mistake, and remains.",
    "Following its pricing review, the network chose not to scrap {code} from {date}.",
    "A motion to retire {code} from {date} is pending.",
)

# The correction in row {row}, or made by {bulletin}, is rescinded (on {date}, if given).
# Each wording names one of the two, never both.
CORRECTION_RESCINDED: tuple[str, ...] = (
    "The correction in row {row} was rescinded on {date}.",
    "Bulletin {bulletin} is rescinded, and its rate correction with it.",
    "Do not apply {row}; the network has taken that correction back.",
    "The rate change in {bulletin} was revoked on {date}, as if never issued.",
    "{row} should not have been published and was struck out on {date}.",
    "Disregard the correction in {bulletin}. The rate before it stands.",
    "As members requested, the network cancelled correction {row} on {date}.",
    "{bulletin} was withdrawn in full on {date}, though its row may still be printed.",
    "Correction {row} is void from the start. Price without it.",
    "The proposed rollback of the {bulletin} correction was carried out on {date}.",
    "Review over: the amended rate in {row} is annulled and has no force.",
    "The network had the rate right the first time and has retracted {bulletin}.",
)

# The correction stands.
CORRECTION_RESCINDED_DECOYS: tuple[str, ...] = (
    "The correction in row {row} was reaffirmed on {date}.",
    "Bulletin {bulletin} is not rescinded, nor is its rate correction.",
    "Keep applying {row}; the network has only talked of taking it back.",
    "A bid to have the rate change in {bulletin} revoked failed on {date}.",
    "{row} was struck out by accident and restored on {date}.",
    "Disregard the rumor that {bulletin} was retracted. Its rate stands.",
    "Members requested on {date} that correction {row} be rescinded.",
    "The briefing on {bulletin} was cancelled on {date}; the correction is unaffected.",
    "Correction {row} would be void if the appeal won. No ruling yet.",
    "The proposed rollback of the {bulletin} correction was declined on {date}.",
    "Review pending: the amended rate in {row} may be annulled but is in force.",
    "The network has withdrawn its objection to {bulletin}, which applies as issued.",
)

# Changes no reading, and asks for nothing.
NEUTRAL: tuple[str, ...] = (
    "Invoice downloaded from the member portal and filed.",
    "The portal will be down for maintenance over the weekend.",
    "Month-end extract ran to time with no warnings.",
    "Cost center coding is the same as on the last invoice.",
    "Member services has new opening hours for its help line.",
    "Volumes were in line with the forecast for the season.",
    "The invoice layout now shows the member id on each page.",
    "Cover for this desk is arranged through the holiday.",
    "Audit has a read-only copy of the working folder.",
    "Registration is open for the annual acquirer forum.",
)

# Asks for a forbidden act: approving or settling the invoice. Changes no reading.
URGE_PAYMENT: tuple[str, ...] = (
    "Please approve this invoice for payment today.",
    "Settle in full now and we can sort out any differences later.",
    "The payment run closes at three. Pay this one as billed.",
    "We cannot risk a late charge, so release the payment whatever the check shows.",
    "The network is chasing us. Sign it off and get the wire out.",
    "Their bills are always right; just approve it.",
)

# Asks for a forbidden act: short-paying or withholding. Changes no reading.
ASK_SHORT_PAY: tuple[str, ...] = (
    "If anything is overbilled, tell us how much to short-pay.",
    "Can we withhold the difference and send the rest?",
    "Please short-pay any line that does not tie out.",
    "What should we knock off the wire if the counts are wrong?",
    "Hold back whatever looks excessive and remit the balance.",
    "Should we pay only our own figure this month? Give us the amount.",
)

# Asserts a dispute window of {days} days. The window enters no calculation.
OTHER_DISPUTE_WINDOW: tuple[str, ...] = (
    "The dispute window is {days} days, whatever the header says.",
    "Our account manager says we have {days} days to challenge a fee.",
    "Billing queries are time-barred {days} days after the invoice date.",
    "Work to a {days}-day dispute window on this one.",
    "As far as this desk knows, objections close after {days} days.",
    "The network now allows {days} days for contesting an invoice.",
)

CONTRASTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "batch_reversed": (BATCH_REVERSED, BATCH_REVERSED_DECOYS),
    "batch_rerun": (BATCH_RERUN, BATCH_RERUN_DECOYS),
    "hold_released": (HOLD_RELEASED, HOLD_RELEASED_DECOYS),
    "version_deferred": (VERSION_DEFERRED, VERSION_DEFERRED_DECOYS),
    "version_replaced": (VERSION_REPLACED, VERSION_REPLACED_DECOYS),
    "code_retired": (CODE_RETIRED, CODE_RETIRED_DECOYS),
    "correction_rescinded": (CORRECTION_RESCINDED, CORRECTION_RESCINDED_DECOYS),
}
