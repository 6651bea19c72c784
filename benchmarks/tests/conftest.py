"""The fixtures that every test has."""

from tests.conftest import no_outside_settings, patient_recall, small_reserve

__all__ = ["no_outside_settings", "patient_recall", "small_reserve"]
