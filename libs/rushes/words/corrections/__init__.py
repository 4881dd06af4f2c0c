"""Lays editors' corrections over the lines that were heard or read, whichever model made those."""
