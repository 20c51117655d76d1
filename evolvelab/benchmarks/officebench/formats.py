"""Documents to text and back. Apps and checks read a file the same way. Libraries are imported on first use."""

import io
import logging
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from evolvelab.core.errors import Refused

if TYPE_CHECKING:
    from docx.document import Document
    from openpyxl import Workbook
    from openpyxl.worksheet.worksheet import Worksheet

_PDFIUM = Lock()  # the library is not thread-safe, even across documents


@contextmanager
def reading(path: Path, kind: str) -> Iterator[bytes]:
    """A file's bytes, for a parser that may raise anything when an agent hands it the wrong kind of file."""
    content = path.read_bytes()
    try:
        yield content
    except Exception as error:
        raise Refused(f"{path.name} is not a readable {kind}.") from error


def open_sheet(path: Path) -> "tuple[Workbook, Worksheet]":
    from openpyxl import load_workbook
    from openpyxl.worksheet.worksheet import Worksheet

    with reading(path, "Excel workbook") as content:
        workbook = load_workbook(io.BytesIO(content))
    if not isinstance(workbook.active, Worksheet):
        raise Refused(f"{path.name} has no active sheet of cells.")
    return workbook, workbook.active


def sheet_cells(path: Path) -> list[tuple[object, ...]]:
    return list(open_sheet(path)[1].iter_rows(values_only=True))


def sheet_text(path: Path) -> str:
    def cell(row: int, column: int, value: object) -> str:
        return f"({row}, {column}): {'[Empty Cell]' if value is None else value}\t"

    return "".join(
        "".join(cell(row, column, value) for column, value in enumerate(values, 1)) + "\n"
        for row, values in enumerate(sheet_cells(path), 1)
    )


def open_document(path: Path) -> "Document":
    from docx import Document

    with reading(path, "Word document") as content:
        return Document(io.BytesIO(content))


def document_text(path: Path) -> str:
    return "\n".join(paragraph.text for paragraph in open_document(path).paragraphs)


def printed_lines(path: Path) -> list[str]:
    """What a document shows on paper, which unlike its body text includes tables and text boxes."""
    # A text box is stored twice, the second time as a fallback for old programs.
    paragraphs = open_document(path).element.xpath("//w:p[not(ancestor::*[local-name() = 'Fallback'])]")
    return [line for paragraph in paragraphs for line in paragraph.text.split("\n")]


def write_document(path: Path, paragraphs: Iterable[str] = ()) -> None:
    from docx import Document

    document = Document()
    for paragraph in paragraphs:
        document.add_paragraph("".join(letter for letter in paragraph if letter.isprintable() or letter == "\t"))
    document.save(str(path))


def plain_text(path: Path) -> str:
    with reading(path, "text file") as content:
        return content.decode().replace("\r\n", "\n")


def pdf_pages(path: Path) -> tuple[str, ...]:
    with reading(path, "PDF") as content:
        return _pdf_pages(content)


def pdf_text(path: Path) -> str:
    return "".join(pdf_pages(path))


@lru_cache(maxsize=32)
def _pdf_pages(content: bytes) -> tuple[str, ...]:
    from pypdf import PdfReader

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it remarks on every flaw that it works round
    return tuple(page.extract_text() for page in PdfReader(io.BytesIO(content)).pages)


def write_pdf(path: Path, lines: Iterable[str]) -> None:
    """Text alone, in Western European letters."""
    from reportlab.lib.pagesizes import A4
    from reportlab.pdfgen.canvas import Canvas

    wrapped = [part for line in lines for part in textwrap.wrap(line, 100, break_on_hyphens=False) or [""]]
    content, per_page = io.BytesIO(), 60
    canvas = Canvas(content, pagesize=A4, invariant=True)
    for first in range(0, len(wrapped) or 1, per_page):
        text = canvas.beginText(50, A4[1] - 60)
        text.setFont("Helvetica", 10)
        text.textLines(wrapped[first : first + per_page])
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    path.write_bytes(content.getvalue())


def write_first_page(pdf: Path, image: Path) -> None:
    from pypdfium2 import PdfDocument

    with reading(pdf, "PDF") as content, _PDFIUM, PdfDocument(content) as document:
        bitmap = document[0].render(scale=1)
        picture = bitmap.to_pil().convert("RGB")
        bitmap.close()
    try:
        picture.save(image)
    except (ValueError, KeyError) as error:
        raise Refused(f"{image.name} needs the suffix of an image format, such as .png or .jpg.") from error
