"""How much is read. Each limit lies well above what people really bring."""

MAX_FILE_BYTES = 2 * 1024**3  # Also what a .gz or a .zip may expand to.
MAX_DOCUMENT_BYTES = 512 * 1024**2  # The text of a Word or Excel file, once unpacked.
MAX_ITEM_CHARACTERS = 5_000_000
MAX_ROW_CHARACTERS = 50_000_000  # A text with its annotations and other columns.
MAX_LABEL_CHARACTERS = 200
MAX_ID_CHARACTERS = 500
MAX_SHEET_CELLS = 25_000_000  # Rows times columns, empty ones included.
MAX_PDF_PAGES = 10_000
MAX_COLUMNS = 2_000
MAX_VALUE_DEPTH = 50  # Lists and objects within a column.
MAX_ZIP_FILES = 200_000
MAX_ZIP_DEPTH = 3


def in_words(size: int) -> str:
    return f"{size / 1024**3:g} GB" if size >= 1024**3 else f"{size / 1024**2:g} MB"
