"""`evolvelab fetch`"""

from evolvelab.cli import options


def fetch(benchmark: options.Benchmark, as_json: options.Json = False) -> None:
    """Download a benchmark's public data and verify it."""
    from dataclasses import asdict

    from rich.filesize import decimal

    from evolvelab.benchmarks.fetching import fetch_data
    from evolvelab.benchmarks.manifest import read_manifest
    from evolvelab.cli.output import console, print_json, print_text, print_warning
    from evolvelab.views.progress import progress_bar

    manifest = read_manifest(benchmark)
    with progress_bar(f"Looking for {manifest.name}'s data", console(stderr=True)) as update:
        on_terminal = console(stderr=True).is_terminal

        def show(what: str, done: int, total: int | None) -> None:
            # GitHub gives no length for an archive, which would leave the bar with nothing to count.
            update(f"{what} ({decimal(done)})" if on_terminal and total is None else what, done, total)

        fetched = fetch_data(manifest, show)
    if fetched is None:
        found: dict[str, object] = {"folder": None, "sha256": None, "downloaded": False, "warnings": ()}
        message = f"Nothing to fetch: {manifest.name} needs no download."
    else:
        found = {**asdict(fetched), "folder": str(fetched.folder)}
        state = "Fetched" if fetched.downloaded else "Already fetched"
        message = f"{state}{'' if fetched.warnings else ' and verified'}: {fetched.folder}\nsha256: {fetched.sha256}"
        for warning in fetched.warnings:
            print_warning(warning)
    if as_json:
        print_json({"format": 1, "name": manifest.name, **found})
    else:
        print_text(message)
