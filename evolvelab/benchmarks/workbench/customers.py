"""The customer relationship manager."""

from typing import Annotated

from evolvelab.benchmarks.workbench.office import (
    SEARCH_LIMIT,
    DateBound,
    Id,
    Office,
    Row,
    between,
    check_choice,
    matching,
)
from evolvelab.core.errors import Refused

COLUMNS = (
    "customer_id",
    "assigned_to_email",
    "customer_name",
    "customer_email",
    "customer_phone",
    "last_contact_date",
    "product_interest",
    "status",
    "follow_up_by",
    "notes",
)
_CHOICES = {
    "status": ["Qualified", "Won", "Lost", "Lead", "Proposal"],
    "product_interest": ["Software", "Hardware", "Services", "Consulting", "Training"],
}
Field = Annotated[str, {"enum": list(COLUMNS)}]
Status = Annotated[str, {"enum": _CHOICES["status"]}]
Product = Annotated[str | None, {"enum": _CHOICES["product_interest"]}]
OptionalDate = Annotated[str | None, {"description": "YYYY-MM-DD"}]


def search_customers(
    office: Office,
    customer_name: str | None = None,
    customer_email: str | None = None,
    product_interest: Product = None,
    status: Status = "",
    assigned_to_email: str | None = None,
    last_contact_date_min: DateBound = None,
    last_contact_date_max: DateBound = None,
    follow_up_by_min: DateBound = None,
    follow_up_by_max: DateBound = None,
) -> list[Row]:
    """Find up to 5 customers who match every given field. Give at least one."""
    patterns = {
        "customer_name": customer_name,
        "customer_email": customer_email,
        "product_interest": product_interest,
        "status": status,
        "assigned_to_email": assigned_to_email,
    }
    contact, follow_up = (last_contact_date_min, last_contact_date_max), (follow_up_by_min, follow_up_by_max)
    if not any([*patterns.values(), *contact, *follow_up]):
        raise Refused("Give at least one field to search by.")
    rows = between(matching(office.customers.rows, patterns), "last_contact_date", *contact)
    return between(rows, "follow_up_by", *follow_up)[:SEARCH_LIMIT]


def add_customer(
    office: Office,
    customer_name: str,
    assigned_to_email: str,
    status: Status,
    customer_email: str | None = None,
    customer_phone: str | None = None,
    last_contact_date: OptionalDate = None,
    product_interest: Product = None,
    notes: str | None = "",
    follow_up_by: OptionalDate = None,
) -> str:
    """Add a customer. Gives their id."""
    customer_id = f"{office.customers.next_id():08}"
    who = (customer_id, assigned_to_email.lower(), customer_name, customer_email and customer_email.lower())
    cells = (*who, customer_phone, last_contact_date, product_interest, status, follow_up_by, notes)
    office.customers = office.customers.appended(cells, label=0).renumbered()
    return customer_id


def update_customer(office: Office, customer_id: Id, field: Field, new_value: str) -> str:
    """Change one field of a customer's record."""
    if field in _CHOICES:
        check_choice(field, new_value, _CHOICES[field])
    office.customers.field(customer_id, field)
    value = new_value.lower() if field.endswith("_email") else new_value
    office.customers = office.customers.updated(customer_id, field, value)
    return "Customer updated."


def delete_customer(office: Office, customer_id: Id) -> str:
    """Delete a customer's record."""
    office.customers = office.customers.deleted(customer_id)
    return "Customer deleted."


TOOLS = (search_customers, add_customer, update_customer, delete_customer)
