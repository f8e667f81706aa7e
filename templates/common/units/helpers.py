from dse.programs.templating import grain, inbox_lanes, multiplexer, scheduled, signed_powers, suffixed

__all__ = ["grain", "inbox_lanes", "multiplexer", "scheduled", "signed_powers", "suffixed"]
