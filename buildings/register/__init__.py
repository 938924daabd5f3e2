"""Keeping the register true: creating, reshaping, retiring and flagging its buildings."""
