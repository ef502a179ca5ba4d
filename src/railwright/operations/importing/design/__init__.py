"""The design that stands for a cabling: its hardware, the text of its files, and writing them."""
