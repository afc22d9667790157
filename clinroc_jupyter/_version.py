"""The version, which the build and every Methods section read from here."""

__version__ = "0.2.0"
