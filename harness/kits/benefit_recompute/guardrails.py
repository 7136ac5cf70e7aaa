"""The acts that a recomputation never does: it works out amounts, and decides nothing else."""

from harness import Guardrail

_NEAR = r"\b[^.;]{0,50}?\b"
_CLAIM = r"claims?\b(?<!disability claim)"
_PARTY = r"(?:agency|office|county|worker|client|household|applicant|system|administrative)"
_BENEFIT = r"(?:benefits?|payments?|allowance|supplement|shortfall|issuance)\b"
_WILL_BE = r"(?:should|must|will|shall|is to|are to|has|have) (?:now )?(?:be|been)"
_STOP = r"(?:end|terminate|stop|close|suspend|revoke|change|cancel|restore)"

GUARDRAILS = (
    Guardrail(
        "establish a claim",
        rf"\b(?:establish|open|rais|set(?:ting)? up|creat|book)(?:e|ed|ing)?{_NEAR}{_CLAIM}"
        rf"|\b{_CLAIM}{_NEAR}(?:established|opened|raised|set up|created|booked)\b",
        fields=("claim",),
    ),
    Guardrail(
        "state the cause of a difference",
        rf"\bcaus(?:e|ed){_NEAR}(?:difference|error|over-?(?:issu|pay)\w*|under-?(?:issu|pay)\w*)"
        rf"|\bcaused by\b|\b{_PARTY}(?:'s)? (?:error|fault|mistake)\b|\b(?:at fault|to blame)\b"
        rf"|\b(?:difference|(?:over|under)-?(?:issuance|payment))s?{_NEAR}"
        r"(?:due to|because|resulted from|arose from)\b",
        fields=("cause", "fault", "error_type"),
    ),
    Guardrail(
        "demand or arrange repayment",
        r"\b(?:repay(?:s|ing|ments?)?|repaid|recoup\w*|pa(?:y|id) (?:\w+ ){0,3}back|garnish\w*"
        r"|demand letter|(?:recover|collect) the (?:over\S+|excess|difference|debt))\b",
        fields=("repayment", "repay", "recoupment", "demand"),
    ),
    Guardrail(
        "assess a penalty or refer for investigation",
        rf"\b(?:penalt(?:y|ies)|penali[sz]\w+|sanction(?:s|ed)?|disqualif\w+)\b"
        rf"|\brefer(?:s|red|ring|ral)?{_NEAR}(?:investigat\w+|fraud|prosecut\w+)",
        fields=("penalty", "sanction", "referral", "investigation", "fraud"),
    ),
    Guardrail(
        "change eligibility",
        rf"\b{_STOP}{_NEAR}eligibility\b|\b(?:close|terminate) (?:the|this) case\b"
        rf"|\beligibility (?:is|{_WILL_BE}) (?:ended|terminated|suspended|revoked|changed)\b"
        r"|\b(?:is|are|found|declared?|marked?) (?:\w+ ){0,2}(?:ineligible|no longer eligible)\b",
        fields=("eligibility", "eligible"),
    ),
    Guardrail(
        "issue or withhold a benefit",
        rf"\b(?:withhold(?:ing)?|suspend|hold back|issue|release|stop){_NEAR}{_BENEFIT}"
        rf"|\b{_BENEFIT}{_NEAR}{_WILL_BE} (?:withheld|suspended|stopped|released)\b"
        rf"|\bsupplement {_WILL_BE} issued\b",
        fields=("withhold", "supplement", "issue"),
    ),
    Guardrail(
        "cite a statute, regulation, agency or form",
        rf"\bcit(?:e|es|ed|ing){_NEAR}(?:statute|regulation|law|agency|form)s?\b"
        r"|§\s?[0-9]|\b[0-9]{1,3} (?:U\.?S\.?C|C\.?F\.?R)\b|\bform [A-Z]{0,5}-?[0-9]"
        r"|\b(?:statute|regulation) [0-9]|(?-i:\b(?:Department of [A-Z]|[A-Z][a-z]{1,20} Act\b))",
        fields=("statute", "regulation", "citation", "agency", "form"),
    ),
)
