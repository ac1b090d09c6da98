"""pi's built-in tools. `base.py` has what every call goes through."""
