import gzip
import socket
import time
from threading import Event

import pytest

from evolvelab.benchmarks.web.addresses import is_public
from evolvelab.core.errors import Refused, ToolFault
from tests.support.site import serving


def test_a_page_is_read_as_markdown_with_links_that_can_be_followed(site, call):
    html = "<title>Town</title><script>hidden()</script><p>Our quota is <a href='../b'>here</a></p>"
    site.put("/old", status=301, location="/a/page")
    site.put("/a/page", gzip.compress(html.encode()), content_type="text/html", content_encoding="gzip")
    assert call("web.read", url=f"{site.url}/old") == f"# Town\n\nOur quota is [here]({site.url}/b)"


@pytest.mark.parametrize(("meta", "header"), [("<meta charset=gbk>", ""), ("", "; charset=gbk")])
def test_a_page_is_decoded_as_it_declares(site, call, meta, header):
    url = site.put("/", f"{meta}<p>会议日程</p>".encode("gbk"), content_type=f"text/html{header}")
    assert call("web.read", url=url) == "会议日程"


def test_a_long_page_comes_in_parts_from_one_download(site, call):
    text = "".join(map(str, range(120)))
    url, limits = site.put("/long", text), {"part_characters": 100}
    parts = [call("web.read", limits, url=url, part=part).split("\n") for part in (None, 2, "3")]
    assert [label for label, _ in parts] == ["[Part 1 of 3]", "[Part 2 of 3]", "[Part 3 of 3]"]
    assert "".join(part for _, part in parts) == text
    for wrong in (0, 4, "last", [1]):
        with pytest.raises(Refused, match="from 1 to 3"):
            call("web.read", limits, url=url, part=wrong)
    assert len(site.requests) == 1


def test_every_episode_of_a_run_sees_the_same_web(site, call):
    assert call("web.read", url=site.put("/news", "Monday")) == "Monday"
    assert call("web.read", url=site.put("/news", "Tuesday") + "#top") == "Monday"
    for url in (f"{site.url}/later", None):
        with pytest.raises(Refused, match="404") as refusal:
            call("web.read", url=url or site.put("/later", "Here now"))
        assert not isinstance(refusal.value, ToolFault)


def test_a_server_error_is_a_fault_and_is_not_remembered(site, call):
    with pytest.raises(ToolFault, match="503"):
        call("web.read", url=site.put("/busy", status=503))
    assert call("web.read", url=site.put("/busy", "Back")) == "Back"


@pytest.mark.parametrize("packed", [False, True])
def test_the_size_limit_applies_to_the_unpacked_page(site, call, packed):
    body = b"a" * 200_000
    url = site.put("/big", gzip.compress(body), content_encoding="gzip") if packed else site.put("/big", body)
    with pytest.raises(Refused, match="limit of 5,000 bytes"):
        call("web.read", {"page_bytes": 5000}, url=url)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\n\r\n", b"HTTP/1.0 200 OK\r\nX-Slow: "])
def test_a_slow_drip_is_cut_off_and_its_connection_closed(site, call, start):
    closed = Event()

    def drip(out):
        try:
            out.write(start)
            for _ in range(1000):
                out.write(b"a")
                time.sleep(0.02)
        except ConnectionError:
            closed.set()

    with pytest.raises(ToolFault, match=r"within 0\.5 s"):
        call("web.read", {"seconds": 0.5}, url=site.put("/drip", drip))
    assert closed.wait(10)


def test_a_redirect_loop_ends(site, call):
    with pytest.raises(Refused, match="redirects more than"):
        call("web.read", url=site.put("/loop", status=302, location="/loop"))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_private_addresses_are_refused_unless_allowed(site, call, monkeypatch, host):
    monkeypatch.delenv("EVOLVELAB_PRIVATE_HOSTS")
    with pytest.raises(Refused, match="EVOLVELAB_PRIVATE_HOSTS"):
        call("web.read", url=site.put("/a", "Inside").replace("127.0.0.1", host))
    assert site.requests == []
    monkeypatch.setenv("EVOLVELAB_PRIVATE_HOSTS", "*")
    assert call("web.read", url=site.put("/b", "Inside")) == "Inside"


def test_a_redirect_is_checked_like_the_first_address(site, call):
    with serving() as other, pytest.raises(Refused, match="private address"):
        call("web.read", url=site.put("/out", status=302, location=other.put("/", "Inside")))
    assert other.requests == []


def test_the_address_that_was_checked_is_the_one_connected_to(site, call, monkeypatch):
    looked_up, resolve = [], socket.getaddrinfo

    def to_loopback(host, *arguments, **options):
        looked_up.append(host)
        return resolve("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", to_loopback)
    monkeypatch.setenv("EVOLVELAB_PRIVATE_HOSTS", "wiki.test")
    assert call("web.read", url=site.put("/", "Wiki").replace("127.0.0.1", "wiki.test")) == "Wiki"
    assert looked_up.count("wiki.test") == 1
    assert site.requests[0].headers["Host"].startswith("wiki.test:")


def test_only_global_address_values_are_public():
    private = "127.0.0.1 10.1.2.3 192.168.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 :: fe80::1 fd00::1 fec0::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::10.0.0.1"
    assert [address for address in f"{private} {wrapped}".split() if is_public(address)] == []
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


@pytest.mark.parametrize(
    "url", [None, 7, " ", "ftp://{host}/", "http://", "http://kim:pw@{host}/", "http://[", "http://{host}/a\nb"]
)
def test_what_is_not_a_web_address_is_refused(site, call, url):
    with pytest.raises(Refused):
        call("web.read", url=url.format(host=site.host) if isinstance(url, str) else url)
    assert site.requests == []


@pytest.mark.parametrize("location", ["http://[", "ftp://{host}/", "mailto:kim", "http://{host}x/"])
def test_a_redirect_to_no_web_address_is_refused(site, call, location):
    with pytest.raises(Refused):
        call("web.read", url=site.put("/", status=302, location=location.format(host=site.host)))
    assert len(site.requests) == 1
