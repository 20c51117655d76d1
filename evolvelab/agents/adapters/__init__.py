"""Agents built with other frameworks. Users import them from `evolvelab.adapters`."""
