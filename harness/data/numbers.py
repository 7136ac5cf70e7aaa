"""Numbers as people write them, where 1,234 may be a thousand and more, or one and a bit."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from harness.core.errors import InputError
from harness.core.words import shown
from harness.values.numbers import format_scaled, parse_scaled

# One mark with three digits after it, which could be either kind of mark.
_EITHER = re.compile(r"[^0-9.,]*[1-9][0-9]{0,2}([.,])[0-9]{3}[^0-9.,]*")
# Marks are listed, since any letters would let in "5k", "12 kg" and "INV 204".
_ISO_4217 = """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD
BTN BWP BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP
GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF
KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN
NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD
SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV
WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG"""
_LOCAL_MARKS = """RM RMB Rs Rp kr Dkr Nkr Skr zł Kč Ft lei kn din TL Fr SFr NIS KSh USh TSh Tk Bs
Gs Dh Dhs CFA FCFA S/ лв руб р грн дин đ บาท ریال ر.س د.إ dollar dollars euro euros"""
_WORDS = "|".join(map(re.escape, f"{_ISO_4217} {_LOCAL_MARKS}".split()))
_CURRENCY = re.compile(
    r"[a-z]{0,3}\$|[£¤¥֏؋৳฿៛\u20a0-\u20c1﷼￡￥￦円元圓원]"
    rf"|(?<![^\W0-9])(?:(?:{_WORDS})(?![^\W0-9])(?:\.(?![0-9])|(?<=rs|rp)\.)?|^R(?= ?[0-9]))",
    re.IGNORECASE,
)
_LAKHS = re.compile(r"(?<![0-9,])[0-9]{1,2}(?:,[0-9]{2})+,[0-9]{3}(?![0-9,])")
_WIDE = str.maketrans("０１２３４５６７８９．，－＄٠١٢٣٤٥٦٧٨٩٫٬", "0123456789.,-$0123456789.,")
_EXPONENT = re.compile(r"[-+]?[0-9](?:[.,][0-9]{1,20})?e[-+]?[0-9]{1,2}", re.IGNORECASE)
_OTHER = {".": ",", ",": "."}


@dataclass(frozen=True)
class Marks:
    """A file's decimal mark: the one that its numbers show, and the usual one for its kind."""

    seen: str = ""
    usual: str = "."


def _digits(text: str) -> str:
    """Without its currency, and without India's grouping in twos."""
    number = text.translate(_WIDE)
    # Between digits, letters are no currency.
    if not re.search(r"[0-9][^\W0-9]+[0-9]", number):
        number = _CURRENCY.sub("", number).strip()
    return _LAKHS.sub(lambda match: match[0].replace(",", ""), number)


def has_two_readings(text: str) -> bool:
    return bool(_EITHER.fullmatch(text))


def _decimal_mark(text: str) -> str:
    """The decimal mark that this number alone proves, if it proves one."""
    marks = re.findall(r"[.,]", text)
    if not marks or _EITHER.fullmatch(text):
        return ""
    return _OTHER[marks[-1]] if marks.count(marks[-1]) > 1 else marks[-1]


def marks_of(numbers: Iterable[str], separator: str) -> Marks:
    """Spreadsheets put semicolons between cells where the comma is the decimal mark."""
    seen = {_decimal_mark(_digits(number)) for number in numbers} - {""}
    if len(seen) > 1:
        return Marks(usual="")
    return Marks(seen.pop() if seen else "", "," if separator == ";" else ".")


def looks_like_dollars(text: str) -> bool:
    return bool(_CURRENCY.search(text) or re.search(r"[.,][0-9]{2}\W*$", text))


def plain_number(text: str, marks: Marks, kind: type) -> str:
    """The number with no grouping, sign of currency or decimal comma. It never guesses."""
    whole = kind is int
    if _EXPONENT.fullmatch(text):
        exact = Decimal(text.replace(",", "."))
        # A spreadsheet's 1.23E+11 has lost digits, which only a float can spare.
        if kind is not float and int(exact.as_tuple().exponent) > 0:
            raise InputError(f"{shown(text)} may have lost digits; save the number in full")
        return plain_number(f"{exact:f}", Marks("."), kind) if whole else f"{exact:f}"
    if "%" in text:
        raise InputError(f"{shown(text)} is ambiguous; write the number without a percent sign")
    number = _digits(text)
    if either := _EITHER.fullmatch(number):
        mark = either[1]
        if marks.seen:
            groups = mark != marks.seen
        elif (whole and marks.usual == _OTHER[mark]) or (not whole and marks.usual == mark == "."):
            groups = whole
        else:
            thousands, fraction = number.replace(mark, ""), number.replace(mark, ".")
            raise InputError(f"{shown(text)} is ambiguous; write {thousands} or {fraction}0")
        number, places = number.replace(mark, "" if groups else "."), 0 if groups else 3
    else:
        mark = _decimal_mark(number)
        decimals = re.search(rf"[{mark}]([0-9]*)", number) if mark else None
        places = len(decimals[1]) if decimals else 0
    value = parse_scaled(re.sub(r"(?<=[-+(−]) +| +(?=[-)])", "", number[:200]), places)
    if whole and value % 10**places:
        raise InputError(f"{shown(text)} is not a whole number")
    return str(value // 10**places) if whole else format_scaled(value, places)
