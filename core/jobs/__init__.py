"""Jobs: `queue` starts and stops them, a `supervisor` watches each one's `child` process, `live`
tells the browsers, and `upkeep` mends what a crash leaves behind."""
