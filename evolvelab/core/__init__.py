"""The types that the layers exchange."""
