"""The library model, in which every mechanism is on or off."""
