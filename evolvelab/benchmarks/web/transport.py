"""HTTP with a limit on the whole exchange's time and on the size of the unpacked body."""

import zlib
from collections.abc import Callable
from concurrent.futures import wait
from functools import cache
from ssl import SSLContext
from typing import TypeVar

import httpx

from evolvelab.core.errors import Refused, ToolFault
from evolvelab.core.parallel import in_background

T = TypeVar("T")

_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; EvolveLab)", "Accept-Encoding": "gzip"}


def within(seconds: float, what: str, work: Callable[[httpx.Client], T], *, use_proxy: bool) -> T:
    """Do `work` with a client. httpx times each read alone, so a server that drips bytes would never time out."""
    with httpx.Client(headers=_HEADERS, timeout=seconds, verify=_certificates(), trust_env=use_proxy) as client:
        attempt = in_background(lambda: work(client))
        if not wait([attempt], seconds).done:
            raise ToolFault(f"{what} did not answer within {seconds:g} s.")  # closing the client ends the attempt
    try:
        return attempt.result()
    except httpx.TimeoutException as error:
        raise ToolFault(f"{what} did not answer within {seconds:g} s.") from error
    except httpx.InvalidURL as error:
        raise Refused(f"{what} redirects to something that is not a web address.") from error
    except httpx.HTTPError as error:  # its text may quote a header, and so a key
        raise ToolFault(f"{what} could not be reached ({type(error).__name__}).") from error


def read_body(response: httpx.Response, max_bytes: int) -> bytes:
    """Unpacked here, since httpx would inflate a small body to any size before it could be measured."""
    encoding = response.headers.get("content-encoding", "").lower()
    packed = encoding in ("gzip", "x-gzip", "deflate")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    body = bytearray()
    for chunk in response.iter_raw():
        try:
            body += inflater.decompress(chunk, max_bytes + 1 - len(body)) if packed else chunk
        except zlib.error as error:
            raise Refused("The reply's compression is damaged.") from error
        if max(len(body), response.num_bytes_downloaded) > max_bytes:
            raise Refused(f"The reply is larger than the limit of {max_bytes:,} bytes.")
    return bytes(body)


@cache
def _certificates() -> SSLContext:
    return httpx.create_ssl_context()
