"""The Python interface, one module for each question. Report code is imported only where it is used."""
