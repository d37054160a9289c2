"""The model behind `netsbi discover`."""

from netsbi.simulators.library.model import build_library

library = build_library(name="library")
"""18 mechanisms, each of which is on or off."""
