"""Reading a page of the web as text."""

import re
from contextlib import closing

import httpx

from evolvelab.benchmarks.web.addresses import permitted_addresses
from evolvelab.benchmarks.web.documents import to_text
from evolvelab.benchmarks.web.transport import read_body, within
from evolvelab.core.errors import Refused, ToolFault

_MAX_REDIRECTS = 8


def page_address(text: str) -> httpx.URL:
    """The one form of an address, under which its page is remembered."""
    try:
        url = httpx.URL(text if re.match(r"\w+://", text) else f"https://{text}")
        if url.scheme in ("http", "https") and url.host and not url.userinfo and 0 <= (url.port or 0) < 2**16:
            return url.copy_with(fragment=None, raw_path=url.raw_path)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise Refused(f"That is not a valid address: {error}") from error
    raise Refused("Only http and https addresses can be read, with a host, a valid port and no password.")


def read_page(url: httpx.URL, *, seconds: float, max_bytes: int) -> str:
    # A proxy would look the name up again for itself, and so get round the check of its address.
    return within(seconds, url.host, lambda client: _follow(client, url, max_bytes), use_proxy=False)


def _follow(client: httpx.Client, url: httpx.URL, max_bytes: int) -> str:
    for _ in range(_MAX_REDIRECTS + 1):
        with closing(_open(client, url)) as response:
            status = response.status_code
            if response.has_redirect_location:
                url = page_address(str(url.join(response.headers["location"])))
                continue
            if not response.is_success:
                passing = status >= 500 or status in (408, 429)
                raise (ToolFault if passing else Refused)(f"{url.host} answered HTTP {status}.")
            body = read_body(response, max_bytes)
        media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        return to_text(body, url.path, media_type=media_type, charset=response.charset_encoding, base=str(url))
    raise Refused(f"The page redirects more than {_MAX_REDIRECTS} times.")


def _open(client: httpx.Client, url: httpx.URL) -> httpx.Response:
    host = url.raw_host.decode()

    def send(address: str) -> httpx.Response:
        request = client.build_request(
            "GET",
            url.copy_with(host=address),
            # A connection kept open would be reused for another host at this address, with no check of its certificate.
            headers={"Host": url.netloc.decode(), "Connection": "close"},
            extensions={"sni_hostname": host},
        )
        return client.send(request, stream=True)

    *others, last = permitted_addresses(host, url.port or (443 if url.scheme == "https" else 80))
    for address in others:
        try:
            return send(address)
        except httpx.ConnectError:
            continue
    return send(last)
