"""`railwright schema`."""

import json


def schema() -> None:
    """Print the design file's JSON Schema, for editors."""
    from railwright.design import Design
    from railwright.design.schema import json_schema

    print(json.dumps(json_schema(Design), indent=2))
