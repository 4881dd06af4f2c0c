"""The stage table, the runner that carries tasks to workers, and the means to read what stages have made."""
