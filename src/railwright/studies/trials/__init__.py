"""What compare, sweep, tune and recommend share: how the designs that they try are judged and described."""
