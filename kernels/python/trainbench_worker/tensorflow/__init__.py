"""The back end tensorflow."""
