"""The basic API: one call is one instruction, or nearly."""
