"""The exercises of the course. Those named `topic.something` are defined in the module `topic`."""
