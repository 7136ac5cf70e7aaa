"""Numbers as people write them, where 1,234 may be a thousand and more, or one and a bit."""

import re
from collections.abc import Iterable
from decimal import Decimal

from harness.errors import InputError
from harness.values.options import ParseOptions
from harness.words import shown

MAX_DIGITS = 18

_COMMON_CURRENCY = r"(?:US\$|USD|[$€£])"
_NUMBER = re.compile(
    rf"(?P<before>[-+(]?) ?(?:{_COMMON_CURRENCY} ?)?(?P<after>[-+(]?)"
    rf"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9])?)(?: ?{_COMMON_CURRENCY})?(?P<close>[-)]?)",
    re.IGNORECASE,
)
_SIGNS = {
    **dict.fromkeys([("", "", ""), ("+", "", ""), ("", "+", "")], 1),
    **dict.fromkeys([("-", "", ""), ("", "-", ""), ("", "", "-")], -1),
    **dict.fromkeys([("(", "", ")"), ("", "(", ")")], -1),
}
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,.' ])[0-9]{3}(?:\1[0-9]{3})*")
_FOLD = str.maketrans("−–‑’\u00a0\u202f", "---'  ")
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
_EXPONENT = re.compile(r"[-+]?[0-9](?:[.,][0-9]{1,20})?[eE](?:\+?[0-9]{1,2}|-[0-9]{1,3})")
_OTHER = {".": ",", ",": "."}
_SAME_DIGITS = str.maketrans("23456789", "11111111")


def parse_number(text: str, options: ParseOptions) -> Decimal:
    """A cell's number. Raises InputError where it has none, or where that would be a guess."""
    return Decimal(plain_number(text, options, float))


def plain_number(text: str, options: ParseOptions, kind: type) -> str:
    """The number with no grouping, sign of currency or decimal comma. It never guesses."""
    text, whole = text.strip(), kind is int
    if _EXPONENT.fullmatch(text):
        exact = Decimal(text.replace(",", "."))
        # A spreadsheet's 1.23E+11 has lost digits, which only a float can spare.
        if kind is not float and int(exact.as_tuple().exponent) > 0:
            raise InputError(f"{shown(text)} may have lost digits; save the number in full")
        if whole:
            return plain_number(f"{exact:f}", ParseOptions(decimal_mark="."), kind)
        return f"{exact:f}"
    if "%" in text:
        raise InputError(f"{shown(text)} is ambiguous; write the number without a percent sign")
    number = _digits(text)
    mark = _decimal_mark(number)
    if either := _EITHER.fullmatch(number):
        mark = options.decimal_mark or options.usual_mark
        # A merely usual mark settles only 1.234 as a fraction, and thousands in a whole number.
        is_settled = mark == _OTHER[either[1]] if whole else mark == either[1] == "."
        if not (options.decimal_mark or is_settled):
            thousands, fraction = number.replace(either[1], ""), number.replace(either[1], ".")
            raise InputError(f"{shown(text)} is ambiguous; write {thousands} or {fraction}0")
        number, mark = number.replace(_OTHER[mark], "").replace(mark, "."), "."
    decimals = re.search(rf"[{mark}]([0-9]*)", number) if mark else None
    places = len(decimals[1]) if decimals else 0
    value = parse_scaled(re.sub(r"(?<=[-+(−]) +| +(?=[-)])", "", number[:200]), places)
    if whole and value % 10**places:
        raise InputError(f"{shown(text)} is not a whole number")
    return str(value // 10**places) if whole else format_scaled(value, places)


def parse_scaled(text: str, places: int) -> int:
    """A printed number times 10**places: ("$1,240.5", 2) gives 124050.

    A lone point is a decimal point. A lone comma groups thousands when it stands where a
    thousands separator would, unless the value may have three places: that is ambiguous.
    """
    value = text.strip()
    if len(value) > 3 * MAX_DIGITS:
        raise InputError(f"{shown(text)} is too long to be a number")
    if value.isascii() and value.isdigit():
        sign, whole, fraction = 1, value, ""
    else:
        match = _NUMBER.fullmatch(value.translate(_FOLD))
        sign = _SIGNS.get((match["before"], match["after"], match["close"]), 0) if match else 0
        if not match or not sign:
            raise InputError(f"{shown(text)} is not a number")
        whole, fraction = _split(match["digits"], places)
    if fraction[places:].strip("0"):
        wanted = f"has more than {places} decimal places" if places else "is not a whole number"
        raise InputError(f"{shown(text)} {wanted}")
    if len(whole) > MAX_DIGITS:
        raise InputError(f"{shown(text)} has more than {MAX_DIGITS} digits")
    return sign * int((whole or "0") + fraction[:places].ljust(places, "0"))


def _split(digits: str, places: int) -> tuple[str, str]:
    """The digits before and after the decimal mark."""
    if grouped := _GROUPED.fullmatch(digits):
        mark = grouped[1]
        lone = digits.count(mark) == 1
        if lone and ((mark == "," and places >= 3) or (mark == "." and places < 3)):
            raise InputError(
                f"{shown(digits)} is ambiguous: write {digits.replace(mark, '')} for thousands, "
                f"or use a point and {places} decimal places"
            )
        if not (lone and mark == "."):
            return digits.replace(mark, ""), ""
    cut = max(digits.rfind("."), digits.rfind(","))
    whole, fraction = (digits, "0") if cut < 0 else (digits[:cut], digits[cut + 1 :])
    if (grouped := _GROUPED.fullmatch(whole)) and grouped[1] != digits[cut]:
        whole = whole.replace(grouped[1], "")
    if not fraction.isdigit() or not (whole.isdigit() or not whole):
        raise InputError(f"{shown(digits)} is not a number: check its separators")
    return whole, fraction


def format_scaled(value: int, places: int, *, thousands: bool = False) -> str:
    """The inverse of `parse_scaled`: (185, 4) gives "0.0185"."""
    whole, fraction = divmod(abs(value), 10**places)
    text = ("-" if value < 0 else "") + (f"{whole:,}" if thousands else str(whole))
    return f"{text}.{fraction:0{places}d}" if places else text


def _digits(text: str) -> str:
    """The number without its currency, and without India's grouping in twos."""
    number = text.translate(_WIDE)
    # The search for a currency is slow, and most have none. Nor are letters between digits one.
    if number.strip("0123456789.,-") and not re.search(r"[0-9][^\W0-9]+[0-9]", number):
        number = _CURRENCY.sub("", number).strip()
    return _LAKHS.sub(lambda match: match[0].replace(",", ""), number)


def has_two_readings(text: str) -> bool:
    """Whether its one mark could group thousands or start the decimals, as in 1,234."""
    return bool(_EITHER.fullmatch(text))


def _decimal_mark(text: str) -> str:
    """The decimal mark that this number alone proves, if it proves one."""
    marks = re.findall(r"[.,]", text)
    if not marks or _EITHER.fullmatch(text):
        return ""
    return _OTHER[marks[-1]] if marks.count(marks[-1]) > 1 else marks[-1]


def decimal_marks(numbers: Iterable[str]) -> set[str]:
    """The decimal marks that these numbers prove. There are two if they disagree."""
    # A long column has few shapes of number, and each is looked at once.
    shapes = {number.translate(_SAME_DIGITS) for number in numbers}
    return {_decimal_mark(_digits(shape)) for shape in shapes} - {""}


def looks_like_dollars(text: str) -> bool:
    return bool(_CURRENCY.search(text) or re.search(r"[.,][0-9]{2}\W*$", text))
