"""The Excel, Word, PDF, OCR and language model apps. Each class is only a namespace for one app's tools."""

import re
from typing import Annotated

from evolvelab.benchmarks.functions import Apps
from evolvelab.benchmarks.officebench import formats
from evolvelab.benchmarks.officebench.desk import Desk, unquoted
from evolvelab.benchmarks.officebench.ocr import image_text
from evolvelab.core.errors import PromptTooLong, Refused
from evolvelab.core.models import Prompt, chat

# Reading a sheet spells out every cell up to the last one used.
_MAX_ROW, _MAX_COLUMN = 2_000, 100
Row = Annotated[str, {"type": "integer", "minimum": 1, "maximum": _MAX_ROW}]
Column = Annotated[str, {"type": "integer", "minimum": 1, "maximum": _MAX_COLUMN}]


class Excel:
    @staticmethod
    def read_file(desk: Desk, file_path: str) -> str:
        """Read a workbook's cells, each as (row, column): value."""
        return formats.sheet_text(desk.file(file_path)) or "The sheet is empty."

    @staticmethod
    def set_cell(desk: Desk, file_path: str, row_idx: Row, column_idx: Column, text: str) -> str:
        """Write one cell of a workbook. Rows and columns count from 1."""
        _store(desk, file_path, row_idx, column_idx, _typed(text))
        return "Cell set."

    @staticmethod
    def delete_cell(desk: Desk, file_path: str, row_idx: Row, column_idx: Column) -> str:
        """Empty one cell of a workbook. No other cell moves."""
        _store(desk, file_path, row_idx, column_idx, None)
        return "Cell emptied."

    @staticmethod
    def create_new_file(desk: Desk, file_path: str) -> str:
        """Create an empty workbook."""
        from openpyxl import Workbook

        path = desk.path(file_path)
        if path.exists():
            raise Refused(f"{desk.shown(path)} already exists.")
        Workbook().save(path)
        return "Workbook created."

    @staticmethod
    def convert_to_pdf(desk: Desk, excel_file_path: str, pdf_file_path: str) -> str:
        """Save a workbook as a PDF."""
        rows = formats.sheet_cells(desk.file(excel_file_path))
        lines = ("   ".join(str(value) for value in row if value is not None) for row in rows)
        formats.write_pdf(desk.path(pdf_file_path), lines)
        return "PDF created."


class Word:
    @staticmethod
    def create_new_file(desk: Desk, file_path: str) -> str:
        """Create an empty Word document, in place of any file of that name."""
        formats.write_document(desk.path(file_path))
        return "Document created."

    @staticmethod
    def write_to_file(desk: Desk, file_path: str, contents: str) -> str:
        """Add a paragraph to the end of a Word document that exists."""
        path = desk.file(file_path)
        document = formats.open_document(path)
        document.add_paragraph(unquoted(contents))
        document.save(str(path))
        return "Paragraph added."

    @staticmethod
    def read_file(desk: Desk, file_path: str) -> str:
        """Read a Word document's paragraphs."""
        return formats.document_text(desk.file(file_path)) or "The document is empty."

    @staticmethod
    def convert_to_pdf(desk: Desk, word_file_path: str, pdf_file_path: str) -> str:
        """Save a Word document as a PDF."""
        formats.write_pdf(desk.path(pdf_file_path), formats.printed_lines(desk.file(word_file_path)))
        return "PDF created."


class Pdf:
    @staticmethod
    def read_file(desk: Desk, pdf_file_path: str) -> str:
        """Read a PDF's text."""
        return formats.pdf_text(desk.file(pdf_file_path)) or "The PDF has no text."

    @staticmethod
    def convert_to_image(desk: Desk, pdf_file_path: str, image_file_path: str) -> str:
        """Save a PDF's first page as an image."""
        formats.write_first_page(desk.file(pdf_file_path), desk.path(image_file_path))
        return "Image created."

    @staticmethod
    def convert_to_word(desk: Desk, pdf_file_path: str, word_file_path: str) -> str:
        """Save a PDF's text as a Word document."""
        lines = [line for page in formats.pdf_pages(desk.file(pdf_file_path)) for line in page.splitlines()]
        formats.write_document(desk.path(word_file_path), lines)
        return "Document created."


def recognize_file(desk: Desk, file_path: str) -> str:
    """Read the text in an image."""
    text = image_text(desk.file(file_path))
    if not text:
        raise Refused("No text was recognised.")
    return text


def complete_text(desk: Desk, prompt: str) -> str:
    """Ask a language model for a few words."""
    try:
        return desk.model.complete(Prompt(chat(prompt), max_tokens=50)).text
    except PromptTooLong as error:
        raise Refused("The prompt is too long.") from error


def _typed(text: str) -> str | float:
    """A number where the text is one. Digits with a leading zero, or too many for a cell to keep, are an id."""
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?", text):
        return float(text) if "." in text else int(text)
    return text


def _store(desk: Desk, name: str, row: str, column: str, value: str | float | None) -> None:
    path = desk.file(name)
    workbook, sheet = formats.open_sheet(path)
    sheet.cell(_index("row_idx", row, _MAX_ROW), _index("column_idx", column, _MAX_COLUMN)).value = value
    workbook.save(path)


def _index(name: str, text: str, limit: int) -> int:
    found = re.fullmatch(r"([0-9]{1,6})(\.0)?", text.strip())
    if not found or not 1 <= int(found[1]) <= limit:
        raise Refused(f"{name} must be a whole number from 1 to {limit}.")
    return int(found[1])


APPS: Apps = {
    "excel": (Excel.read_file, Excel.set_cell, Excel.delete_cell, Excel.create_new_file, Excel.convert_to_pdf),
    "word": (Word.create_new_file, Word.write_to_file, Word.read_file, Word.convert_to_pdf),
    "pdf": (Pdf.read_file, Pdf.convert_to_image, Pdf.convert_to_word),
    "ocr": (recognize_file,),
    "llm": (complete_text,),
}
