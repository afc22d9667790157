"""The colours of curves, the same on screen and on paper."""

# Okabe and Ito's blue, vermilion and green, then five chosen to stay apart under simulated
# colour blindness. Each has a contrast of at least 3:1 both on white and on a dark theme.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#AA3377", "#8877EE", "#885533", "#CC77AA", "#889955")
# From blue to red; without colour, from light to dark.
RAMP = {"missing": "#A8A8A8", "low": "#0072B2", "middle": "#C9A0DC", "high": "#D7263D"}
GREY_RAMP = {"missing": "#DCDCDC", "low": "#A0A0A0", "middle": "#585858", "high": "#000000"}


def colour(tone: int) -> str:
    """The colour of a place in the palette, which wraps around."""
    return PALETTE[tone % len(PALETTE)]
