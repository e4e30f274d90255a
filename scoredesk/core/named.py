"""Choices that users give by name."""

from enum import StrEnum
from typing import ClassVar, NoReturn

from scoredesk.core.errors import not_found


class Named(StrEnum):
    """An unknown name is refused with the nearest known one. `noun` says what they name."""

    _noun: ClassVar[str]

    def __init_subclass__(cls, noun: str) -> None:
        super().__init_subclass__()
        cls._noun = noun

    @classmethod
    def _missing_(cls, value: object) -> NoReturn:
        raise not_found(cls._noun, str(value), [one.value for one in cls])
