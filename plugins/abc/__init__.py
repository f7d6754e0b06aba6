"""The engine that drives the ABC model checker."""
