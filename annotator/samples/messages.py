from importlib.resources import files

LABELS = {
    "Delivery": "Where an order is, and when or how it will arrive.",
    "Payment": "Charges, invoices, refunds and discount codes.",
    "Repair": "Something is broken, worn or noisy, or needs a service.",
    "Buying advice": "Which bike, size or accessory to choose.",
}


def texts() -> list[str]:
    return files(__package__).joinpath("messages.txt").read_text("utf-8").splitlines()
