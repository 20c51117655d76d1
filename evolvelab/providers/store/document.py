from collections.abc import Set

from evolvelab.providers.bank import BankWriter
from evolvelab.providers.records import Record
from evolvelab.providers.slots import Store


class Document(Store):
    """One text, which each new version overwrites."""

    def needs(self) -> Set[str]:
        return {"rewrite"}

    def offers(self) -> Set[str]:
        return {"document"}

    def put(self, record: Record, bank: BankWriter) -> None:
        bank.add(record)
