"""Commands for those who work on funnelsim."""
