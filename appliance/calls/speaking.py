"""The shared services, as they are for a caller in one of the site's languages."""

from dataclasses import replace

from appliance.calls.phrasebook import Phrasebook
from appliance.calls.services import Services
from appliance.site.settings import Settings
from models.tts import Speech


def speaking(services: Services, language: str) -> Services:
    reception = services.reception.speaking(language)
    return services if reception is services.reception else replace(services, reception=reception)


class Phrasebooks(Phrasebook):
    """Finds a phrase in the book of any language."""

    def __init__(self, settings: Settings, language: str) -> None:
        super().__init__(settings, language)
        self._books: dict[str, Phrasebook] = {language: self}

    def of(self, language: str) -> Phrasebook:
        if language not in self._books:
            self._books[language] = Phrasebook(self._settings, language)
        return self._books[language]

    def get(self, spoken: str) -> Speech | None:
        return next(filter(None, (Phrasebook.get(book, spoken) for book in self._books.values())), None)
