"""Write plugins for Outrigger: see `outrigger.insitu` and `outrigger.xila`."""
