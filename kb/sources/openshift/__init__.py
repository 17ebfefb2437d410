"""Reads the rule files that OpenShift publishes: `blocked_edges` for upgrades, and Hive's `install_rules`."""
