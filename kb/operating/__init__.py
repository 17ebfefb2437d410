"""Running the product: backups, replicas, limits on load, and the server's log.

The modules are independent. `backups` restores into PostgreSQL through `to_postgresql`. `throttling`,
`request_threads` and `replica` spread a server's load, and `rejudging` runs at the start after an upgrade.
"""
