"""Generated invoices, pictures of them, and a stand-in for the OCR engine."""

import random
from io import BytesIO

from harness.core import ocr
from support.printing import pdf, placed

_SELLERS = ["Alder Tools", "Brook Supply Co", "Cedar Freight", "Dune Paper Ltd", "Elm Catering"]
_GOODS = ["Copy paper", "Toner", "Delivery", "Gloves", "Labels", "Lunch", "Pallet hire", "Tape"]
_TOTALS = ["Total", "Amount due", "TOTAL DUE", "Balance due", "Grand total"]


def invoice(seed):
    """A small PDF and its total. The font, wording, columns and the total's place all vary."""
    draw = random.Random(seed)
    font, size = draw.choice(["Helvetica", "Courier"]), draw.choice([8, 9, 10])
    sign, total_name = draw.choice(["", "$", "USD "]), draw.choice(_TOTALS)
    label_at, amount_at = draw.choice([20, 20, 110]), draw.choice([200, 215])
    items = {name: draw.randint(500, 90_000) for name in draw.sample(_GOODS, draw.randint(1, 3))}
    net = sum(items.values())
    tax = round(net * draw.choice([0.05, 0.08, 0.2]))

    def row(at, name, cents):
        return [(at, name), (amount_at, f"{sign}{cents / 100:,.2f}")]

    head = [[(20, draw.choice(_SELLERS)), (190, f"Invoice {draw.randint(1000, 9999)}")]]
    body = [row(20, name, cents) for name, cents in items.items()]
    body += [row(label_at, "Subtotal", net), row(label_at, "Tax", tax)]
    total = [row(label_at, total_name, net + tax)]
    if draw.random() < 0.25:
        total = [[(label_at, total_name)], [(label_at, total[0][1][1])]]
    foot = [row(20, "Credit limit", 500_000)] if draw.random() < 0.4 else []
    rows = head + (total + body if draw.random() < 0.3 else body + total) + foot
    step = size * draw.uniform(1.3, 1.7)
    drawn = "".join(
        placed(x, 170 - step * n, text, font, size) for n, one in enumerate(rows) for x, text in one
    )
    return pdf(drawn, size=(300, 200)), f"{(net + tax) / 100:.2f}"


def photographed(data, degrees):
    """A PDF's first page as a crooked JPEG, at 150 dots an inch."""
    import pypdfium2
    from PIL import Image

    with pypdfium2.PdfDocument(data) as document:
        page = document[0].render(scale=150 / 72).to_pil().convert("L")
    jpeg = BytesIO()
    turned = page.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    turned.save(jpeg, "JPEG", quality=70)
    return jpeg.getvalue()


def phrase(text, x=0, y=0, turn=1, confidence=0.99):
    """As the engine would find it, on a page that is turned by the complex number `turn`."""
    right, bottom = x + 10 * len(text) + 12, y + 20
    corners = complex(x, y), complex(right, y), complex(right, bottom), complex(x, bottom)
    return ocr.Phrase(text, confidence, tuple(corner * turn for corner in corners))


def install_engine(monkeypatch, by_shade):
    """Stand in for the extra. A picture says what its shade stands for. Gives the pictures read."""
    pictures = []

    def recognize(picture):
        pictures.append(picture)
        text = by_shade.get(picture.getpixel((0, 0)))
        return [phrase(text)] if text else []

    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "recognize", recognize)
    return pictures
