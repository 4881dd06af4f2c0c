"""The services of Rushes, the runtime that they share, and the command line."""
