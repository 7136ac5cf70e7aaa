"""One small network-fee pack that reconciles, for tests to change a line of."""

from harness.kits.network_fee import kit

PACK = """\
FILE            T-1
BILLING MONTH   2026-03 (2026-03-01 to 2026-03-31)
AS AT           2026-04-09

-- FEE SCHEDULE REGISTER --
VERSION  EFFECTIVE   STATUS      LOADED ON
SV-1     2025-07-01  LOADED      2025-06-02
SV-2     2026-02-01  LOADED      2026-01-12
SV-3     2026-03-02  NOT LOADED  --

-- FEE SCHEDULE ROWS --
ROW  VERSION  CODE   DRIVER    UNIT        RATE     EFFECTIVE   SOURCE
R-1  SV-1     ZZ-10  AUTH-DOM  per item    0.0200   2025-07-01  SV-1 schedule
R-2  SV-1     ZZ-20  VOL-DOM   pct volume  0.1000%  2025-07-01  SV-1 schedule
R-5  SV-2     ZZ-20  VOL-DOM   pct volume  0.1200%  2026-02-01  bulletin NB-7 correction
R-3  SV-2     ZZ-10  AUTH-DOM  per item    0.0250   2026-02-01  SV-2 schedule
R-4  SV-2     ZZ-20  VOL-DOM   pct volume  0.1500%  2026-02-01  SV-2 schedule
R-6  SV-2     ZZ-10  AUTH-DOM  per item    0.0300   2026-03-02  bulletin NB-8 correction

-- ACQUIRER BILLABLE ACTIVITY --
ROW  DRIVER    BATCH  BUSINESS DATES            SOURCE         QUANTITY   STATUS
A-1  AUTH-DOM  BT-11  2026-03-01 to 2026-03-31  front switch   1,000      POSTED
A-2  AUTH-DOM  BT-12  2026-03-09 to 2026-03-09  front switch   200        POSTED
A-3  AUTH-DOM  BT-13  2026-03-10 to 2026-03-10  front switch   40         HELD
A-4  AUTH-DOM  BT-14  2026-03-11 to 2026-03-11  front switch   8          REVERSED
A-5  VOL-DOM   BT-15  2026-03-01 to 2026-03-31  clearing       50,000.00  POSTED

-- INVOICE LINES --
LN  CODE   DESCRIPTION     DRIVER    UNIT        QUANTITY   RATE     AMOUNT
L1  ZZ-10  Authorizations  AUTH-DOM  per item    1,200      0.0250   30.00
L2  ZZ-20  Volume fee      VOL-DOM   pct volume  50,000.00  0.1200%  60.00
INVOICE TOTAL   90.00

-- ACQUIRER INVOICE CHECK --
FEE CODE CHECK  PASS
RATE CHECK      PASS
QUANTITY CHECK  PASS
STATUS          RECONCILED

-- NETWORK BULLETINS, CLEARING, BILLING AND TREASURY NOTES --
"""
NOT_LOADED = ("SV-3     2026-03-02", "SV-3     2026-03-01")


def text_with(*edits, notes=()):
    text = PACK
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text + "".join(f"NOTE: {note}\n" for note in notes)


def pack_with(*edits, notes=()):
    return kit.read("T-1", text_with(*edits, notes=notes)).blind
