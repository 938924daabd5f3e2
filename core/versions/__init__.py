"""The trained models that an installation holds, and which of them are in use."""
