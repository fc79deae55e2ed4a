"""All that is kept in Redis: streams, live patterns and rules, leases and the schedule."""
