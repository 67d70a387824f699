"""Our own speed, as ratios to a yardstick that is measured in the same run. `make bench` prints them."""
