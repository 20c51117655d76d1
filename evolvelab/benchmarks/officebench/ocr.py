"""The text in an image, read by Tesseract."""

import io
import os
import shutil
import subprocess
from functools import lru_cache
from pathlib import Path

from evolvelab.benchmarks.officebench.formats import reading
from evolvelab.core.errors import InputError, ToolFault

INSTALL_TESSERACT = "`sudo apt install tesseract-ocr` (on macOS, `brew install tesseract`)"

_OCR_SECONDS = 120
_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")


def find_tesseract() -> str | None:
    return shutil.which("tesseract")


def tesseract() -> str:
    program = find_tesseract()
    if program is None:
        raise InputError(f"OfficeBench reads images with Tesseract, which is not on the PATH. Run {INSTALL_TESSERACT}.")
    return program


def image_text(path: Path) -> str:
    from PIL import Image

    # Tesseract takes input that is no image for a list of files to read, so it only ever gets pixels that we encoded.
    pixels = io.BytesIO()
    with reading(path, "image") as content, Image.open(io.BytesIO(content), formats=_IMAGE_FORMATS) as image:
        colours = image.convert("RGBA")
        page = Image.alpha_composite(Image.new("RGBA", image.size, "white"), colours)
        page.convert("RGB").save(pixels, "PNG", compress_level=1)
    return _recognised(tesseract(), pixels.getvalue())


@lru_cache(maxsize=32)
def _recognised(program: str, png: bytes) -> str:
    one_thread = {**os.environ, "OMP_THREAD_LIMIT": "1"}  # episodes already run side by side
    try:
        done = subprocess.run(
            [program, "stdin", "stdout"],
            input=png,
            capture_output=True,
            timeout=_OCR_SECONDS,
            env=one_thread,
            check=True,
        )
    except subprocess.SubprocessError as error:
        raise ToolFault("Text recognition failed.") from error
    return done.stdout.decode(errors="replace").strip()
