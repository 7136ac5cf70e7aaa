"""Look for personal data and real law in text that should hold neither."""

import re

_GIVEN_NAMES = """
Aaron Adam Ahmed Aisha Alan Albert Alex Alice Amanda Amy Ana Andrea Andrew Angela Ann Anna Anne
Anthony Ashley Barbara Benjamin Betty Bob Brenda Brian Carlos Carol Catherine Charles Chris
Christine Christopher Cynthia Daniel David Deborah Dennis Diane Donald Donna Dorothy Edward Elena
Elizabeth Emily Emma Eric Fatima Gary George Gregory Hannah Helen Henry Jack Jacob James Jane Janet
Jason Jeffrey Jennifer Jessica Joe John Jonathan Jorge Jose José Joseph Joshua Juan Julia Julie
Karen Kathleen Kenneth Kevin Kimberly Laura Linda Lisa Luis Margaret Maria María Mary Matthew Mei
Melissa Michael Michelle Mike Mohammed Muhammad Nancy Nicholas Nicole Olivia Omar Pamela Patricia
Patrick Paul Peter Priya Rachel Raj Rebecca Richard Robert Ronald Ruth Ryan Samuel Sandra Sarah
Scott Sharon Sofia Stephanie Stephen Steven Susan Thomas Timothy Tom Wei William
"""
_SURNAME = r"[A-ZÀ-Þ](?:['’][A-Z])?[a-zß-ÿ]{1,30}"
_START, _END = r"(?<![\w.,-])", r"(?!\w|[-.,][0-9])"
_PATTERNS = {
    "name": (
        rf"\b(?:(?:Mrs?|Ms|Mx|Miss|Dr|Prof|Sir)\.?|{'|'.join(_GIVEN_NAMES.split())})"
        rf"\s(?:[A-Z]\.\s)?{_SURNAME}"
    ),
    "e-mail address": r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
    "phone number": (
        rf"{_START}(?:(?:\+?1[-. ])?(?:\(\d{{3}}\) ?\d{{3}}[-. ]|\d{{3}}[-.]\d{{3}}[-.])\d{{4}}"
        rf"|\+\d{{1,3}}(?:[ -]\d{{2,4}}){{3,5}}|\+\d{{10,14}}|0\d{{2,4}} \d{{3,4}} \d{{4}}){_END}"
    ),
    "card number": (
        rf"{_START}(?:\d{{13,19}}|\d{{4}}(?:[ -]\d{{4}}){{3}}|\d{{4}}[ -]\d{{6}}[ -]\d{{5}}){_END}"
    ),
    "national id": rf"{_START}(?:\d{{3}}-\d\d-\d{{4}}|[A-Z]{{2}}(?: ?\d\d){{3}} ?[A-D]){_END}",
    "legal citation": (
        r"\b\d{1,3}\s(?:U\.?S\.?C|C\.?F\.?R)\b\.?(?:\s\d[\d.]{0,12})?|§\s?\d[\d.]{0,12}"
        r"|\bPub(?:lic|\.)\sL(?:aw|\.)\s(?:No\.\s)?\d{1,3}-\d{1,4}|\bRegulation\s(?:[BEZ]|CC)\b"
        r"|\b(?:[A-Z][a-z]{1,20}\s){2,5}Act\b|\bAct\s(?:of\s)?(?:19|20)\d\d\b(?!-)"
        r"|\b(?:GDPR|HIPAA|CCPA|Dodd-Frank|Sarbanes-Oxley)\b"
    ),
}


def sweep(text: str) -> list[str]:
    """What was found, each as "kind: text". A clean text gives an empty list."""
    return [
        f"{kind}: {match[0]}"
        for kind, pattern in _PATTERNS.items()
        for match in re.finditer(pattern, text)
        if kind != "card number" or _passes_luhn(match[0])
    ]


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
