"""The outside services of the model check, each on loopback or in a file."""
