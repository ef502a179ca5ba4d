"""What a Page is made of: its blocks, number formats and the parts of charts. `report` lays it out."""
