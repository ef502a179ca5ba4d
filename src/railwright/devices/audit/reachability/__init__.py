"""Who reaches whom, worked out from the configs: links, BGP sessions, routes, and the filters on RoCE's path."""
