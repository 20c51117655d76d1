"""Which addresses an agent may read. A page can tell a model to open anything, so the default is public ones only."""

import os
import socket
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from evolvelab.core.errors import Refused, ToolFault

PRIVATE_HOSTS = "EVOLVELAB_PRIVATE_HOSTS"
_ENDS_IN_IPV4 = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if any(address in network for network in _ENDS_IN_IPV4):
            return is_public(str(IPv4Address(address.packed[-4:])))
        if address.sixtofour or address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def permitted_addresses(host: str, port: int) -> list[str]:
    """The host's addresses. Connect to these, not to the name, which could resolve differently a second time."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except UnicodeError as error:
        raise Refused(f"{host} is not a valid host name.") from error
    except socket.gaierror as error:
        if error.errno == socket.EAI_AGAIN:
            raise ToolFault(f"The name {host} could not be looked up just now.") from error
        raise Refused(f"There is no host named {host}.") from error
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    allowed = {name.strip().lower() for name in os.environ.get(PRIVATE_HOSTS, "").split(",")}
    if not all(map(is_public, addresses)) and allowed.isdisjoint({"*", host, f"{host}:{port}"}):
        raise Refused(f"{host} is a private address. Only the user can allow it, by naming it in {PRIVATE_HOSTS}.")
    return addresses
