"""The fictional demo hospital: ordinary site files, and a diary that is filled ahead of the present."""

from pathlib import Path

from appliance.languages import STOCK_LANGUAGE, folder_of, language_codes

STOCK_FLOWS = Path(__file__).parent / "flows"


def demo_folder(language: str | None) -> Path:
    """Each language brings a demo hospital of its own."""
    return Path(__file__).parent if language in (None, STOCK_LANGUAGE) else folder_of(language or "") / "demo"


def is_shipped(site: Path) -> bool:
    """Such a folder is part of the program, and is never written."""
    return any(site.resolve() == demo_folder(code).resolve() for code in language_codes())
